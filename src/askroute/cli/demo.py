"""`askroute demo`."""

from collections.abc import Sequence
from importlib.resources import as_file, files

import click

import askroute
from askroute.cli.info import contents
from askroute.cli.output import command_line, say
from askroute.records import Reply

# None of these is stored. The demo shows the first ones that get each decision.
NEW_QUESTIONS = {
    "en": [
        "You took the money from my card two times",
        "I can't remember my password",
        "How many days until the refund reaches me?",
        "Can you send things to Australia?",
        "I want to cancel",
        "I need to change something",
        "Is it free?",
        "How long does it take?",
        "Problem with my delivery",
        "refund",
        "What is the tallest mountain in Africa?",
        "Can you recommend a good film for tonight?",
    ],
    "ko": [
        "카드 결제가 두 번이나 됐는데요",
        "비밀번호가 생각이 안 나요",
        "환불 받으려면 며칠 기다려야 해요?",
        "호주로도 배송해 주시나요?",
        "취소하고 싶어요",
        "변경하고 싶어요",
        "비용이 얼마예요?",
        "얼마나 걸려요?",
        "배송에 문제가 있어요",
        "환불",
        "아프리카에서 가장 높은 산은?",
        "오늘 밤에 볼 영화 추천해 줘",
    ],
}
_SHOWN = {"answer": 2, "clarify": 1, "unknown": 1}
_INVITATIONS = {"en": "my parcel never came", "ko": "택배가 아직 안 왔어요"}


def _examples(replies: Sequence[Reply]) -> list[Reply]:
    chosen = []
    for decision, count in _SHOWN.items():
        fitting = [reply for reply in replies if reply.decision == decision]
        # The questions that are plainly off topic come last.
        chosen += fitting[-count:] if decision == "unknown" else fitting[:count]
    return chosen


@click.command("demo")
@click.option(
    "--language",
    type=click.Choice(list(NEW_QUESTIONS)),
    default="en",
    show_default=True,
    help="Of the sample.",
)
def demo(language: str) -> None:
    """Build a sample help desk, and ask it new questions.

    The archive is demo-LANGUAGE.askroute, in the current folder.

    \b
    Examples:
      askroute demo
      askroute demo --language ko
    """
    from askroute.cli.replies import show_reply
    from askroute.cli.terminal import show, text

    location = f"demo-{language}.askroute"
    say(f"Building {location} from a model-written sample help desk.")
    with (
        as_file(files("askroute") / "samples" / f"helpdesk_{language}.csv") as sample,
        askroute.Archive.build(sample, location, force=True) as archive,
    ):
        if archive.backup:
            say(f"It had been edited; those entries are now in {archive.backup}.")
        show(text(f"It holds {contents(archive.counts())}. None of these questions is in it:"))
        for reply in _examples(archive.ask_many(NEW_QUESTIONS[language], top=3)):
            reply.answers = reply.answers[: reply.offer]
            show("", text(f"? {reply.question}", "bold"))
            show_reply(reply)
    other = "ko" if language == "en" else "en"
    show(
        "",
        text("Try next:", "bold"),
        "  " + command_line("ask", location, _INVITATIONS[language]),
        f"  askroute demo --language {other}    # the same in {'Korean' if other == 'ko' else 'English'}",
        "  askroute build faq.csv -o faq.askroute    # your own: columns question, answer, category",
    )
