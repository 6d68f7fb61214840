"""A model whose replies are written out, so that figures about them can be worked by hand."""

from askroute.records import Answer, Reply
from askroute.settings import Settings


def reply(ids="", decision="answer", confidence=0.9, category=None, offer=None):
    """`ids` are the answers in order, separated by spaces."""
    answers = [
        Answer(key, None, category, confidence / n, "stored", {}) for n, key in enumerate(ids.split(), 1)
    ]
    offer = {"answer": 1, "clarify": 2, "unknown": 0}[decision] if offer is None else offer
    return Reply("", decision, confidence, category, category and confidence, offer, "full", answers)


class Scripted:
    def __init__(self, replies, **settings):
        self.replies = replies
        self.settings = Settings(**settings)
        self.given = {}

    def ask_many(self, questions, *, top, category=None):
        self.given.update(dict.fromkeys(questions, category))
        return [self.replies[question] for question in questions]
