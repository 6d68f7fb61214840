"""`askroute demo`."""

from collections.abc import Iterator
from importlib.resources import as_file, files

import click

import askroute
from askroute.cli.info import contents
from askroute.cli.output import command_line, say
from askroute.records import Reply

# None of these is stored. They are listed under the decision that they are meant to show.
NEW_QUESTIONS = {
    "en": {
        "answer": [
            "You took the money from my card two times",
            "I can't remember my password",
            "How many days until the refund reaches me?",
            "Can you send things to Australia?",
            "Can I get it gift wrapped?",
            "How do I track a package?",
        ],
        "clarify": [
            "I want to cancel",
            "How long does it take?",
            "Is it free?",
            "I need to change something",
            "Problem with my delivery",
            "refund",
        ],
        "unknown": ["What is the tallest mountain in Africa?", "Can you recommend a good film for tonight?"],
    },
    "ko": {
        "answer": [
            "비밀번호가 생각이 안 나요",
            "환불 받으려면 며칠 기다려야 해요?",
            "카드 결제가 두 번이나 됐는데요",
            "호주로도 배송해 주시나요?",
            "선물 포장도 해 주시나요?",
            "회원 탈퇴 방법 알려 주세요",
            "무이자 할부 되나요?",
            "재입고 언제 돼요?",
            "비밀번호를 잊었어요",
        ],
        "clarify": [
            "취소하고 싶어요",
            "변경하고 싶어요",
            "배송에 문제가 있어요",
            "비용이 얼마예요?",
            "얼마나 걸려요?",
            "환불",
        ],
        "unknown": ["아프리카에서 가장 높은 산은?", "오늘 밤에 볼 영화 추천해 줘"],
    },
}
_SHOWN = {"answer": 2, "clarify": 1, "unknown": 1}
_INVITATIONS = {"en": "my parcel never came", "ko": "택배가 아직 안 왔어요"}


def _examples(archive: "askroute.Archive", language: str) -> Iterator[Reply]:
    """Replies chosen by the decision that they really got, those meant for it first."""
    replies = {meant: archive.ask_many(questions) for meant, questions in NEW_QUESTIONS[language].items()}
    for decision, count in _SHOWN.items():
        others = [reply for meant in replies if meant != decision for reply in replies[meant]]
        yield from [reply for reply in replies[decision] + others if reply.decision == decision][:count]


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
        for reply in _examples(archive, language):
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
