import asyncio
import threading

import pytest

from askroute.errors import InputError, UnavailableError
from askroute.server.batching import BATCH_SIZE, Batcher, Query


class Engine:
    """Echoes questions in upper case. It holds its first batch until it is let go."""

    def __init__(self):
        self.batches = []
        self.entered, self.go = threading.Event(), threading.Event()

    def __call__(self, questions, query):
        self.batches.append(questions)
        self.entered.set()
        self.go.wait()
        if "bad" in questions:
            raise InputError("bad question")
        return [f"{question.upper()}:{query.top}" for question in questions]


def while_busy(*requests, max_waiting=1000, first=("first",)):
    """The engine's batches and each request's outcome, when the requests arrive during another."""
    engine = Engine()

    async def run():
        batcher = Batcher(engine, max_waiting=max_waiting)
        tasks = [asyncio.create_task(batcher.ask(first, Query()))]
        await asyncio.to_thread(engine.entered.wait)
        tasks += [asyncio.create_task(batcher.ask(*request)) for request in requests]
        await asyncio.sleep(0)
        engine.go.set()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        assert await batcher.ask(["after"], Query()) == ["AFTER:3"]
        batcher.close()
        return outcomes

    outcomes = asyncio.run(run())
    return engine.batches[:-1], outcomes


def test_a_lone_question_starts_alone_and_those_behind_it_share_a_batch():
    batches, outcomes = while_busy((["a"], Query()), (["b", "c"], Query()), ([], Query()))
    assert batches == [["first"], ["a", "b", "c"]]
    assert outcomes == [["FIRST:3"], ["A:3"], ["B:3", "C:3"], []]


def test_different_options_are_not_mixed():
    batches, outcomes = while_busy((["a"], Query()), (["b"], Query(top=1)), (["c"], Query()))
    assert batches[1:] == [["a", "c"], ["b"]]
    assert outcomes[1:] == [["A:3"], ["B:1"], ["C:3"]]


def test_a_bad_question_fails_only_its_own_request():
    _, outcomes = while_busy((["a"], Query()), (["bad"], Query()), (["c"], Query()))
    assert (outcomes[1], outcomes[3]) == (["A:3"], ["C:3"])
    assert isinstance(outcomes[2], InputError)


def test_a_long_list_lets_a_single_question_in_between():
    many = [str(number) for number in range(3 * BATCH_SIZE)]
    batches, outcomes = while_busy((["single"], Query()), first=many)
    assert "single" in batches[1]
    assert outcomes[0] == [f"{question}:3" for question in many]


@pytest.mark.parametrize(("max_waiting", "refused"), [(1, [True, True]), (2, [False, True])])
def test_questions_past_the_limit_are_refused(max_waiting, refused):
    _, outcomes = while_busy((["a"], Query()), (["b"], Query()), max_waiting=max_waiting)
    assert [isinstance(outcome, UnavailableError) for outcome in outcomes[1:]] == refused
