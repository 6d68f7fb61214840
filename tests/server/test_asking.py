import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

import pytest
from servers import ADMIN_KEY, bearer

from askroute import Archive, records
from askroute.server import schemas
from askroute.server.config import MAX_BODY

QUESTION = "my password slipped my mind"


def test_a_reply_is_the_librarys(admin, archive_path):
    with Archive.open(archive_path) as archive:
        expected = archive.ask(QUESTION, top=5).to_dict()
    assert admin.post("/v1/ask", json={"question": QUESTION, "top": 5}).json() == expected
    assert expected["answers"][0]["id"] == "reset_password"


def test_the_documented_reply_has_the_real_ones_fields():
    for documented, real in ((schemas.Reply, records.Reply), (schemas.Answer, records.Answer)):
        assert list(documented.model_fields) == [field.name for field in fields(real)]


def test_many_questions_come_back_in_order_with_blanks_kept(serve):
    questions = ["Where is my invoice?", "", "배송 조회", *[f"gift card {n}" for n in range(130)]]
    replies = serve().post("/v1/ask-many", json={"questions": questions, "top": 1}).json()["replies"]
    assert [reply["question"] for reply in replies] == questions
    assert replies[0]["answers"][0]["id"] == "invoice"
    assert (replies[1]["decision"], replies[1]["answers"]) == ("unknown", [])


def test_a_category_narrows_the_search(serve):
    client = serve()
    reply = client.post("/v1/ask", json={"question": QUESTION, "category": "returns"}).json()
    assert {answer["category"].split("/")[0] for answer in reply["answers"]} == {"returns"}
    assert client.post("/v1/ask", json={"question": QUESTION, "category": "nowhere"}).status_code == 404


def test_bad_bodies_get_a_json_error_that_does_not_echo_them(serve):
    client = serve()
    bodies = [
        b'{"question": "SECRET"',
        b'["SECRET"]',
        b'{"question": ["SECRET"]}',
        b'{"question": "SECRET", "top": 0}',
        b'{"question": "SECRET", "top": true}',
        b'{"question": "SECRET", "catgory": "x"}',
        b'{"question": "SECRET \\ud800", "correct": false}',
        b'{"question": "SECRET \xff"}',
        b'{"question": "%s", "correct": false}' % (b"SECRET" * 4000),
        b'{"top": 100, "questions": [%s""]}' % (b'"SECRET",' * 200),
        b"[" * 100_000,
        b"",
    ]
    for path in ("/v1/ask", "/v1/ask-many", "/v1/feedback"):
        for body in bodies:
            response = client.post(path, content=body, headers={"Content-Type": "application/json"})
            assert response.status_code in (400, 422), (path, body[:50])
            assert response.json()["error"]["message"]
            assert "SECRET" not in response.text


@pytest.mark.parametrize("declared", [True, False])
def test_an_oversized_body_gets_413(serve, declared):
    client, body = serve(), b" " * (MAX_BODY + 1)
    for path in ("/v1/ask", "/v1/feedback"):
        response = client.post(path, content=body if declared else iter([body]))
        assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


def test_overload_gets_503_and_the_server_recovers(serve, monkeypatch):
    client = serve(max_waiting=1)
    entered, go, ask_many = threading.Event(), threading.Event(), Archive.ask_many

    def held(*arguments, **options):
        entered.set()
        go.wait()
        return ask_many(*arguments, **options)

    monkeypatch.setattr(Archive, "ask_many", held)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(client.post, "/v1/ask", json={"question": QUESTION})
        entered.wait()
        refused, health = client.post("/v1/ask", json={"question": QUESTION}), client.get("/healthz")
        go.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert (health.status_code, first.result().status_code) == (200, 200)
    assert client.post("/v1/ask", json={"question": QUESTION}).status_code == 200


def test_a_crash_keeps_the_question_out_of_the_reply_and_the_log(serve, monkeypatch, caplog):
    client = serve()

    def crash(*arguments, **options):
        raise KeyError(QUESTION)

    monkeypatch.setattr(Archive, "ask_many", crash)
    monkeypatch.setattr(Archive, "entries", crash)
    asked = client.post("/v1/ask", json={"question": QUESTION})
    listed = client.get("/v1/entries", headers=bearer(ADMIN_KEY))
    assert [response.json()["error"]["code"] for response in (asked, listed)] == ["internal"] * 2
    assert caplog.text.count("KeyError at:") == 2
    assert QUESTION not in asked.text + listed.text + caplog.text


def test_metrics_count_requests_and_decisions_under_fixed_labels(admin):
    admin.post("/v1/ask", json={"question": "Where is my invoice?"})
    admin.post("/v1/feedback", json={"question": QUESTION, "correct": True})
    admin.delete("/v1/answers/private-name")
    admin.get("/private-name")
    text = admin.get("/metrics").text
    assert 'askroute_requests_total{route="/v1/ask",status="200"} 1.0' in text
    assert 'askroute_requests_total{route="/v1/answers/{answer_id:path}",status="404"} 1.0' in text
    assert 'askroute_replies_total{decision="answer",stage="verbatim"} 1.0' in text
    assert 'askroute_feedback_total{verdict="right"} 1.0' in text
    assert "private-name" not in text
