import json

from servers import ADMIN_KEY, API_KEY, bearer

GIRAFFE = "How tall is a giraffe?"


def ask(client, question, **options):
    return client.post("/v1/ask", json={"question": question, **options}).json()


def queued(client):
    return client.get("/v1/review", headers=bearer(ADMIN_KEY)).json()["groups"]


def test_unanswered_questions_queue_by_frequency_and_masked(admin):
    for question in (
        "Who won the chess final? Tell jo@mail.example",
        GIRAFFE,
        GIRAFFE,
        "Where is my invoice?",
        " ",
    ):
        ask(admin, question)
    ask(admin, "What is the capital of Peru?", record=False)
    groups = queued(admin)
    assert [(group["count"], group["reasons"]) for group in groups] == [
        (2, {"unknown": 2}),
        (1, {"unknown": 1}),
    ]
    assert "jo@mail.example" not in json.dumps(groups)

    assert admin.post("/v1/review/unanswerable", json={"ids": groups[0]["ids"]}).json() == {"marked": 1}
    assert admin.post("/v1/review/dismiss", json={"ids": groups[1]["ids"]}).json() == {"dismissed": 1}
    assert queued(admin) == []
    assert admin.get("/v1/counts").json()["traffic"] == 1


def test_feedback_queues_a_question_and_changes_no_answer(admin):
    question = "I can't find the invoice for my order"
    before = ask(admin, question, record=False)
    for correct in (True, False, False):
        assert admin.post("/v1/feedback", json={"question": question, "correct": correct}).status_code == 202
    assert ask(admin, question, record=False) == before
    [group] = queued(admin)
    assert group["reasons"] == {"wrong": 2}

    admin.post("/v1/review/attach", json={"ids": group["ids"], "answer_id": "contact"}).raise_for_status()
    assert ask(admin, question)["answers"][0]["id"] == "contact"


def test_recording_can_be_turned_off(serve):
    client = serve(review=False)
    ask(client, GIRAFFE)
    client.post("/v1/feedback", json={"question": GIRAFFE, "correct": False})
    queue = client.get("/v1/review", headers=bearer(ADMIN_KEY)).json()
    assert (queue["enabled"], queue["groups"]) == (False, [])


def test_no_ticket_text_reaches_a_caller_without_the_admin_key(serve):
    client = serve(api_key=API_KEY, auto_refit=False)
    tickets = [
        {"question": "I forgot my password again QUOKKA", "answer": "I reset it for you WOMBAT"},
        {"question": "Where is my invoice QUOKKA", "answer": "It is attached WOMBAT"},
        {"question": "Can you sponsor our QUOKKA football team?", "answer": "Not this year WOMBAT"},
        {"question": "", "answer": "A reply to nothing"},
    ]
    options = {"name": "tickets.json", "skip_bad_rows": True, "history": True}
    imported = client.post("/v1/import", params=options, json=tickets, headers=bearer(ADMIN_KEY))
    assert (imported.json()["tickets"], imported.json()["skipped"]) == (3, 1)
    assert "WOMBAT" in json.dumps(queued(client))

    client.headers.update(bearer(API_KEY))
    questions = [ticket["question"].replace("QUOKKA", word) for ticket in tickets for word in ("", "quokka")]
    responses = [
        client.post("/v1/ask-many", json={"questions": questions, "top": 100}),
        *(client.post("/v1/ask", json={"question": question, "top": 100}) for question in questions),
        client.post("/v1/ask", json={"question": "x", "category": "nowhere"}),
        *map(client.get, client.get("/openapi.json").json()["paths"]),
    ]
    seen = "".join(response.text for response in responses)
    assert "reset_password" in seen
    assert "QUOKKA" not in seen
    assert "WOMBAT" not in seen
