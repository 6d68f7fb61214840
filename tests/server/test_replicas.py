"""Two servers on one archive in a real PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

from postgres import PASSWORD
from servers import serving
from small_faq import eventually

from askroute import Archive


def test_replicas_outlast_a_refit_a_database_crash_and_each_other(
    faq_archive,
    postgres,
    postgres_url,
    tmp_path,
):
    with Archive.open(faq_archive) as archive:
        archive.copy(postgres_url)
    acknowledged = []

    def add(replica, name):
        replica.add(f"Is the {name} gate open?", name).raise_for_status()
        acknowledged.append(name)

    def await_edits(replica):
        for name in acknowledged:
            eventually(lambda name=name: replica.finds(f"Is the {name} gate open?") == name)

    def replica(name):
        return serving(postgres_url, "--no-auto-refit", ASKROUTE_CACHE=str(tmp_path / name))

    with replica("one") as one, replica("two") as two, two.under_load():
        add(one, "north")
        await_edits(two)

        with ThreadPoolExecutor() as pool:
            refits = [pool.submit(each.admin.post, "/v1/refit") for each in (one, two)]
            add(two, "south")
        assert [refit.result().status_code for refit in refits] == [200, 200]
        await_edits(one)

        postgres.crash()
        try:
            refused = one.add("Is the cellar open?", "cellar")
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert one.finds("Is the south gate open?") == "south"
            assert one.ask("How tall is a giraffe?")["decision"] == "unknown"
            eventually(lambda: two.admin.get("/healthz").json() == {"status": "ok", "store": "unavailable"})
        finally:
            postgres.start()
        eventually(lambda: one.admin.get("/v1/counts").is_success)

        add(one, "east")
        one.process.kill()
        await_edits(two)
        add(two, "west")
        assert two.admin.get("/v1/entries", params={"text": "The answer called"}).json()["total"] == 4
        assert PASSWORD not in one.log + two.log + refused.text + two.admin.get("/v1/info").text
