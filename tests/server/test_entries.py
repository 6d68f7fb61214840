from small_faq import eventually

from askroute import Archive
from askroute.server import service

NEW = {"question": "Can I bring my dog to the shop?", "answer": "Dogs are welcome.", "category": "shop/pets"}


def first_answer(client, question):
    return client.post("/v1/ask", json={"question": question}).json()["answers"][0]


def upload(client, content, name="more.csv", **options):
    return client.post("/v1/import", params={"name": name, **options}, content=content)


def test_entries_are_paged_searched_and_filtered(admin, faq_rows):
    page = admin.get("/v1/entries", params={"limit": 2, "offset": 3}).json()
    assert page["total"] == len(faq_rows)
    assert [entry["question"] for entry in page["entries"]] == [row["question"] for row in faq_rows[3:5]]
    returns = admin.get("/v1/entries", params={"category": "returns", "text": "REFUND"}).json()
    assert returns["total"] == sum(
        row["category"].startswith("returns/") and "refund" in (row["question"] + row["answer"]).lower()
        for row in faq_rows
    )
    assert sum(admin.get("/v1/categories").json()["categories"].values()) == len(faq_rows)


def test_each_edit_is_seen_by_the_next_question(admin):
    added = admin.post("/v1/entries", json={"entries": [NEW | {"answer_id": "pets/dogs?"}]}).json()
    assert first_answer(admin, "are dogs allowed in the shop")["category"] == "shop/pets"

    admin.patch("/v1/answers/pets%2Fdogs%3F", json={"answer": "Only guide dogs."}).raise_for_status()
    assert first_answer(admin, NEW["question"])["text"] == "Only guide dogs."

    reworded = {"question": "May my dog come in?"}
    edited = admin.patch(f"/v1/entries/{added['entries'][0]['id']}", json=reworded).json()["entries"][0]
    assert first_answer(admin, NEW["question"])["matched_question"] == reworded["question"]

    assert admin.delete(f"/v1/entries/{edited['id']}").json()["removed"] == 1
    assert first_answer(admin, NEW["question"])["id"] != "pets/dogs?"
    assert admin.delete(f"/v1/entries/{edited['id']}").json()["error"]["code"] == "not_found"


def test_a_bad_entry_adds_nothing(admin):
    before = admin.get("/v1/counts").json()
    assert (
        admin.post("/v1/entries", json={"entries": [NEW, {"question": " ", "answer": "x"}]}).status_code
        == 422
    )
    assert admin.get("/v1/counts").json() == before


def test_a_purge_leaves_no_trace_while_the_server_goes_on(admin, archive_path):
    admin.post("/v1/entries", json={"entries": [NEW | {"answer_id": "dogs"}]}).raise_for_status()
    assert admin.delete("/v1/answers/dogs", params={"purge": True}).json()["removed"] == 1
    assert first_answer(admin, NEW["question"])["id"] != "dogs"
    files = [path for path in archive_path.rglob("*") if path.is_file()]
    assert not [path for path in files if NEW["answer"].encode() in path.read_bytes()]


def test_an_import_explains_its_columns_and_rows_before_it_changes_anything(admin):
    content = "제목,내용\n주차가 되나요?,네 됩니다.\n,질문이 없는 답\n".encode("cp949")
    before = admin.get("/v1/counts").json()
    preview = upload(admin, content, "../질문.csv", dry_run=True, encoding="cp949").json()
    assert preview["header"] == ["제목", "내용"]
    assert preview["problem"].startswith("질문.csv has no question column")

    options = {"column": ["question=제목", "answer=내용"], "encoding": "cp949"}
    refused = upload(admin, content, **options)
    assert refused.status_code == 422
    assert refused.json()["error"]["message"].startswith("more.csv, line 3")
    assert admin.get("/v1/counts").json() == before

    result = upload(admin, content, **options, skip_bad_rows=True).json()
    assert (result["added"], [row["line"] for row in result["skipped_rows"]]) == (1, [3])
    assert first_answer(admin, "주차가 되나요?")["text"] == "네 됩니다."
    assert upload(admin, content, "more.exe").status_code == 422


def test_an_export_imports_unchanged(admin, faq_rows):
    result = upload(admin, admin.get("/v1/export").content).json()
    assert (result["added"], result["updated"], result["unchanged"]) == (0, 0, len(faq_rows))


def test_quality_on_a_test_file(admin):
    content = "question,answer_id\nWhere is my invoice?,invoice\nI forgot my password,warranty\n"
    report = admin.post("/v1/quality", params={"name": "test.csv"}, content=content).json()
    assert report["hit_at"]["1"] == 0.5
    assert [mistake["found"] for mistake in report["mistakes"]] == ["reset_password"]
    assert set(report["answer_texts"]) == {"warranty", "reset_password"}


def test_the_server_refits_by_itself_when_enough_has_changed(serve, archive_path, monkeypatch):
    monkeypatch.setattr(service, "REFIT_CHECK_SECONDS", 0.1)
    client = serve()
    with Archive.open(archive_path) as archive:
        archive.add([NEW | {"question": f"Can I bring {number} dogs?"} for number in range(50)])
        eventually(lambda: 'askroute_refits_total{outcome="done"} 1.0' in client.get("/metrics").text)
        assert archive.counts()["edits_since_fit"] == 0
    assert first_answer(client, "may I bring my dogs")["text"] == NEW["answer"]
