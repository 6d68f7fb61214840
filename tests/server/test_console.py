"""The console in Chromium. The tests share a server, and each changes entries of its own."""

import shutil

import pytest
from playwright.sync_api import expect
from servers import ADMIN_KEY, serving

from askroute import Archive

SCRIPT = "<script>window.ran = true</script>"
IMAGE = '<img src=x onerror="window.ran = true">'
PHONE = {"width": 360, "height": 740}

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def server(faq_archive, tmp_path_factory):
    path = shutil.copytree(faq_archive, tmp_path_factory.mktemp("console") / "faq.askroute")
    with serving(path, "--no-auto-refit") as started:
        yield started


@pytest.fixture(scope="module")
def signed_in(browser, server):
    page = browser.new_page()
    page.set_default_timeout(120_000)
    page.goto(f"{server.url}/#key={ADMIN_KEY}")
    expect(page.get_by_role("heading", name="Ask")).to_be_visible()
    return page


@pytest.fixture
def page(signed_in):
    """Fails its test on a script error, a breach of the page's policy, or stored markup that came to life."""
    problems = []
    signed_in.on("pageerror", lambda error: problems.append(error))
    signed_in.on("console", lambda message: "Policy" in message.text and problems.append(message.text))
    yield signed_in
    assert problems == []
    assert signed_in.evaluate("window.ran") is None
    assert signed_in.locator("main script, main img").count() == 0


def visit(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()


def ask(page, question):
    visit(page, "Ask")
    page.get_by_label("Question").fill(question)
    with page.expect_response("**/v1/ask"):
        page.keyboard.press("Enter")
    return page.get_by_role("list", name="Answers").get_by_role("listitem").first


def test_signing_in_and_out_by_keyboard(browser, server):
    page = browser.new_page()
    page.goto(server.url)
    expect(page.get_by_label("Admin key")).to_be_focused()
    page.keyboard.type("틀린 열쇠\n")
    expect(page.get_by_role("alert")).to_have_text("That is not the admin key.")
    page.keyboard.type(f"{ADMIN_KEY}\n")
    expect(page.get_by_label("Question")).to_be_focused()
    page.get_by_role("button", name="Sign out").press("Enter")
    page.reload()
    expect(page.get_by_label("Admin key")).to_be_visible()
    page.close()


def test_asking_shows_the_answer_and_why(page):
    first = ask(page, "I forgot the password of my account")
    expect(first).to_contain_text("account/sign-in")
    expect(first.locator("mark", has_text="password")).to_be_visible()
    expect(page.get_by_role("meter", name="Confidence")).to_be_visible()
    assert ADMIN_KEY not in page.url


def test_browsing_paging_and_editing(page, server):
    visit(page, "Entries")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("51–100 of")).to_be_visible()
    page.get_by_role("navigation", name="Categories").get_by_role("button", name="products").click()
    page.get_by_label("Search").fill("warranty")
    expect(page.get_by_role("article")).to_have_count(1)

    page.get_by_role("button", name="Edit answer").press("Enter")
    page.get_by_role("dialog").get_by_label("Answer").fill(f"A two-year warranty. {SCRIPT}")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("article")).to_contain_text("A two-year warranty.")
    expect(page.get_by_role("button", name="Edit answer")).to_be_focused()
    assert server.ask("Is there a warranty?")["answers"][0]["text"].startswith("A two-year warranty.")

    page.get_by_role("button", name="Is there a warranty?").click()
    page.get_by_role("button", name="Remove question").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.get_by_role("button", name="Is there a warranty?")).to_have_count(0)
    assert server.ask("Is there a warranty?")["stage"] != "verbatim"


def test_importing_maps_columns_lists_bad_rows_and_keeps_markup_as_text(page):
    question = f"Do you sell kayaks? {IMAGE}"
    content = f"Title\tBody\n{question}\tWe sell kayaks. {SCRIPT}\n\tAn answer to nothing\n"
    visit(page, "Import")
    page.get_by_label("Choose a file").set_input_files(
        {"name": "boats.tsv", "mimeType": "text/plain", "buffer": content.encode()}
    )
    expect(page.get_by_role("alert")).to_contain_text(
        "Its columns are: Title, Body. Choose the question column"
    )
    page.get_by_label("Question").select_option("Title")
    expect(page.get_by_role("alert")).to_contain_text("Skip rows")
    page.get_by_label("Answer", exact=True).select_option("Body")
    page.get_by_label("Skip rows").check()
    expect(page.get_by_role("row", name="line 3")).to_contain_text("it has no question")
    page.get_by_role("button", name="Import 1 entry").click()
    expect(page.get_by_text("Added 1 entry.")).to_be_visible()

    first = ask(page, question)
    expect(first).to_contain_text("We sell kayaks.")
    expect(first).to_contain_text(IMAGE)
    first.get_by_role("link", name="Open its entries").click()
    page.get_by_role("button", name="Edit answer").click()
    expect(page.get_by_role("dialog").get_by_label("Answer")).to_have_value(f"We sell kayaks. {SCRIPT}")
    page.keyboard.press("Escape")


def test_an_unknown_question_goes_through_the_queue_to_a_right_answer(page):
    ask(page, "Are dogs allowed in your showroom?")
    expect(page.get_by_role("region", name="Decision")).to_contain_text("Unknown")
    visit(page, "Review")
    group = page.get_by_role("article").filter(has_text="Are dogs allowed")
    group.get_by_role("button", name="Write an answer").click()
    page.keyboard.type("Dogs on a lead are welcome.")
    page.get_by_role("button", name="Save").click()
    expect(group).to_have_count(0)

    expect(ask(page, "Are dogs allowed in your showroom?")).to_contain_text("Dogs on a lead are welcome.")
    expect(page.locator(".decision")).to_have_text("Answer")
    expect(ask(page, "can I bring a dog to the showroom")).to_contain_text("Dogs on a lead are welcome.")


def test_a_queued_question_is_attached_to_a_stored_answer(page, server):
    question = f"Tell me about volcanoes {SCRIPT}"
    server.ask(question)
    visit(page, "Review")
    group = page.get_by_role("article").filter(has_text=question)
    group.get_by_role("button", name="Find another answer").click()
    page.get_by_role("dialog").get_by_label("Search").fill("opening hours")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(1)
    page.get_by_role("dialog").get_by_role("listitem").get_by_role("button").click()
    expect(group).to_have_count(0)
    assert server.finds(question) == "opening_hours"


def test_the_audit_finds_and_mends_a_wrong_label(page, server):
    question = "I forgot my password and cannot sign in to my account"
    server.admin.post("/v1/entries", json={"entries": [{"question": question, "answer_id": "gift_wrap"}]})
    visit(page, "Audit")
    row = page.get_by_role("row").filter(has_text=question).first
    row.get_by_role("button", name="Move").click()
    expect(row).to_contain_text("Moved")
    assert server.finds(question) == "reset_password"


def overflows(page):
    expect(page.locator(".waiting")).to_have_count(0)
    return page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]


def test_every_page_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    for name in ("Entries", "Review", "Import", "Ask"):
        visit(page, name)
        assert not overflows(page), name


def test_quality_is_charted_and_fits_a_phone(browser, faq_rows, tmp_path):
    """On an archive of its own, which is quick to cross-validate."""
    Archive.build(faq_rows[::3], tmp_path / "faq", effort="fast").close()
    with serving(tmp_path / "faq") as server, browser.new_page(viewport=PHONE) as page:
        page.goto(f"{server.url}/#key={ADMIN_KEY}")
        visit(page, "Quality")
        expect(page.get_by_role("img", name="Answering 100% gets")).to_be_visible()
        expect(page.get_by_role("meter", name="First answer")).to_be_visible()
        assert not overflows(page)
