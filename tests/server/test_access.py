import re

import pytest
from servers import ADMIN_KEY, API_KEY, bearer

from askroute import Archive
from askroute.errors import InputError
from askroute.server.config import ServerConfig

ASK = {"question": "Where is my invoice?"}
OPEN_TO_ASKERS = {"/healthz", "/metrics", "/v1/ask", "/v1/ask-many", "/v1/feedback"}


def status(client, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return client.post("/v1/ask", json=ASK, headers=headers).status_code


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"host": "0.0.0.0"}, "--public"),
        ({"host": "::"}, "--public"),
        ({"host": ""}, "--public"),
        ({"host": "faq.example"}, "--public"),
        ({"api_key": ADMIN_KEY}, "different values"),
        ({"api_key": "열쇠"}, "ASCII"),
        ({"allow_origin": ("https://help.example/",)}, "not an origin"),
        ({"allow_host": ("https://faq.example",)}, "not a host name"),
    ],
)
def test_unsafe_or_mistaken_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        ServerConfig(archive="faq", admin_key=ADMIN_KEY, **options)


def test_every_other_route_needs_the_admin_key(serve):
    client = serve(api_key=API_KEY)
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) > OPEN_TO_ASKERS
    for path in paths.keys() - OPEN_TO_ASKERS:
        for method in paths[path]:
            url = re.sub(r"\{.*\}", "invoice", path)
            statuses = [
                client.request(method, url, headers=headers).status_code
                for headers in ({}, bearer("wrong"), bearer(API_KEY))
            ]
            assert statuses == [401, 401, 403], (method, path)


def test_asking_needs_the_api_key_only_where_one_is_set(serve):
    keyless, keyed = serve(), serve(api_key=API_KEY)
    assert (status(keyless), status(keyless, Authorization="Bearer wrong")) == (200, 401)
    assert (status(keyed), status(keyed, Authorization=f"Basic {API_KEY}")) == (401, 401)
    assert [status(keyed, **bearer(key)) for key in (API_KEY, ADMIN_KEY)] == [200, 200]
    assert (keyed.get("/healthz").status_code, keyed.get("/metrics").status_code) == (200, 401)
    assert keyless.get("/v1/entries").headers["WWW-Authenticate"] == "Bearer"


def test_a_local_server_answers_only_to_its_own_names(serve):
    client = serve(allow_host=("faq.example",))
    for host in ("localhost", "127.0.0.1:8000", "[::1]:8000", "FAQ.example"):
        assert status(client, Host=host) == 200, host
    for host in ("other.example:8000", "localhost.other.example", "127.0.0.1.other.example", "[", ""):
        assert status(client, Host=host) == 403, host
    rebound = {"Host": "other.example", "Origin": "http://other.example", "Sec_Fetch_Site": "same-origin"}
    assert status(serve(), **rebound) == 403


def test_another_page_cannot_call_unless_it_is_named(serve):
    closed, opened = serve(), serve(allow_origin=("https://help.example",))
    assert status(closed, Origin="http://localhost:8000") == 200
    for origin in ("https://other.example", "http://localhost:3000", "null"):
        assert (status(closed, Origin=origin), status(opened, Origin=origin)) == (403, 403), origin
    page = {"Origin": "https://help.example"}
    preflight = page | {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type",
    }
    assert "access-control-allow-origin" not in closed.options("/v1/ask", headers=preflight).headers
    for response in (
        opened.options("/v1/ask", headers=preflight),
        opened.post("/v1/ask", json=ASK, headers=page),
    ):
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (
            200,
            page["Origin"],
        )


def test_a_keyed_server_works_behind_a_name_or_a_proxy(serve):
    client, key = serve(host="0.0.0.0", api_key=API_KEY), bearer(API_KEY)
    assert status(client, Host="faq.example", **key) == 200
    assert status(client, Host="faq.example", Origin="https://faq.example", **key) == 200
    assert (
        status(client, Host="backend:8000", Origin="https://faq.example", Sec_Fetch_Site="same-origin", **key)
        == 200
    )
    assert status(client, Host="faq.example") == 401


def test_stored_questions_and_metadata_are_for_admins_unless_exposed(serve, archive_path):
    entry = {"question": "Can I collect at the depot?", "answer": "Yes.", "metadata": {"customer": "c17"}}
    with Archive.open(archive_path) as archive:
        archive.add([entry])
    ask = {"question": "is depot collection possible", "top": 1}
    filtered = ask | {"where": {"customer": "c17"}}
    client = serve(api_key=API_KEY)

    hidden = client.post("/v1/ask", json=ask, headers=bearer(API_KEY)).json()["answers"][0]
    assert (hidden["text"], set(hidden)) == ("Yes.", {"id", "text", "category", "score"})
    assert client.post("/v1/ask", json=filtered, headers=bearer(API_KEY)).status_code == 403
    many = {"questions": ["depot"], "where": filtered["where"]}
    assert client.post("/v1/ask-many", json=many, headers=bearer(API_KEY)).status_code == 403

    for caller, headers in ((client, bearer(ADMIN_KEY)), (serve(expose_stored=True), {})):
        shown = caller.post("/v1/ask", json=filtered, headers=headers).json()["answers"][0]
        assert (shown["matched_question"], shown["metadata"]) == (entry["question"], entry["metadata"])


def test_the_console_is_served_under_a_strict_policy(serve):
    client = serve(api_key=API_KEY)
    page = client.get("/")
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    for address in re.findall(r'(?:src|href)="([^"#]+)"', page.text):
        assert client.get(f"/{address}").status_code == 200
    assert client.get("/console/%2e%2e/config.py").status_code == 404
