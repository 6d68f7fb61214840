"""A fitted model with the edits made since: what an archive asks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from askroute.arrays import Floats, load_json, save_json
from askroute.classifiers import classifier_type
from askroute.engine.cascade import Cascade
from askroute.engine.catalog import Catalog
from askroute.engine.corpus import corpus_of, worded, worded_corpus
from askroute.engine.decision import Decider
from askroute.engine.first_stage import FirstStage
from askroute.engine.replies import reply
from askroute.engine.routing import Router
from askroute.engine.scope import Scope
from askroute.errors import InputError, NotFoundError
from askroute.matchers import matcher_type
from askroute.matchers.kernel import KernelMatcher
from askroute.parts import Batch
from askroute.records import MAX_QUESTION_LENGTH, Category, Entry, Reply
from askroute.settings import Settings
from askroute.text.gist import gist
from askroute.text.hashing import hashes
from askroute.text.ngrams import SKETCH_WIDTH, Ngrams
from askroute.text.normal import Language, normalise

MAX_TOP = 1000
_AT_ONCE = 2048
_SCOPES_KEPT = 16


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable, and safe to share between threads."""

    settings: Settings
    language: Language
    plain: bool
    """Whether it was fitted to categories alone."""
    catalog: Catalog
    router: Router
    first: FirstStage | None
    decider: Decider
    notes: dict[str, Any]
    """What fitting found out, for `describe`."""
    unlinked_tickets: dict[str, Floats] = field(default_factory=dict)
    """Just after fitting: the vector of each ticket that teaches no answer, by id."""
    _fitted: "Model | None" = None
    _edits: Mapping[str, Entry | None] = field(default_factory=dict)

    @cached_property
    def _cascade(self) -> Cascade:
        whole = Scope(self.catalog, self.plain)
        return Cascade(self.router, self.first if whole.plain == self.plain else None, self.decider, whole)

    @cached_property
    def _scopes(self) -> dict[Any, Scope]:
        return {}

    @property
    def kernel(self) -> KernelMatcher | None:
        """The default matcher, if that is the one in use."""
        return self.router.matcher if isinstance(self.router.matcher, KernelMatcher) else None

    def ask_many(
        self,
        questions: Iterable[str],
        *,
        top: int = 3,
        category: str | Sequence[str] | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> list[Reply]:
        """A reply for each question, in order. `category` and `where` limit the entries that may match."""
        questions = _checked(questions, top)
        scope = self._scope(category, where) if category or where else self._cascade.whole
        replies: list[Reply] = []
        for start in range(0, len(questions), _AT_ONCE):
            chunk = questions[start : start + _AT_ONCE]
            texts = [normalise(question) for question in chunk]
            asked = [text for text in texts if text] if scope.has_rows else []
            with_words = worded(asked, [scope.named] * len(asked), self.settings) if scope.named else None
            rankings = iter(self._cascade.rank(asked, scope, top, with_words) if asked else ())
            replies += [
                reply(question, next(rankings), scope, top)
                if text and asked
                else Reply(question, "unknown", 0.0, None, None, 0, "verbatim", [])
                for question, text in zip(chunk, texts, strict=True)
            ]
        return replies

    def _scope(self, category: str | Sequence[str] | None, where: Mapping[str, Any] | None) -> Scope:
        if category is not None and not isinstance(category, str):
            category = self.catalog.separator.join(category)
        key = category, tuple((name, str(value)) for name, value in (where or {}).items())
        if (scope := self._scopes.get(key)) is None:
            if (
                len(self._scopes) * len(self.catalog.row_answers) > _SCOPES_KEPT * 100_000
                or len(self._scopes) > 256
            ):
                self._scopes.clear()
            scope = self._scopes[key] = Scope(self.catalog, self.plain, category, where)
        return scope

    def ask_left_out(self, entry_ids: Sequence[str], *, top: int = 3) -> list[Reply]:
        """The reply that each stored question would get if it were not stored."""
        catalog, entries = self.catalog, []
        for entry_id, key in zip(entry_ids, hashes(entry_ids), strict=True):
            live = [entry for entry in catalog.entry_index.find_all(key) if catalog.entry_rows[entry] >= 0]
            if not live:
                raise NotFoundError(f"There is no entry {entry_id!r}.")
            entries.append(live[0])
        if not entries:
            return []
        questions = [catalog.questions[entry] for entry in entries]
        rankings = self._cascade.rank_left_out([*map(normalise, questions)], catalog.entry_rows[entries], top)
        return [reply(*pair, self._cascade.whole, top) for pair in zip(questions, rankings, strict=True)]

    def classify(self, questions: Sequence[str]) -> list[Category]:
        """Each question's category by the classifier alone, even if the question is stored."""
        if not questions:
            return []
        whole = self._cascade.whole
        matches = self.router.rank(_batch(questions), whole, 1)
        paths = (*self.catalog.categories, ())
        return [paths[number] for number in whole.choose_categories(matches.categories, len(questions))[0]]

    def vectors(self, texts: Sequence[str]) -> Floats:
        """Unit vectors that are close for texts of like meaning, or without an encoder of like spelling."""
        batch, space = _batch(texts), self.kernel.space if self.kernel else None
        if space and space.encoder:
            return space.sentence_vectors(batch.texts)
        if not texts:
            return np.zeros((0, SKETCH_WIDTH), np.float32)
        return (space.ngrams if space else Ngrams.fit([])).sketch(batch.words)

    def edited(self, put: Sequence[Entry], dropped: Iterable[str] = ()) -> Self:
        """A model that has these entries, added or replaced by id, and lacks those with the dropped ids."""
        dropped = list(dropped)
        catalog, texts = self.catalog.edited(put, dropped)
        router = self.router
        if texts and router.matcher is not None:
            added = corpus_of(catalog, texts, self.language, plain=self.plain)
            router = replace(router, matcher=router.matcher.extended(worded_corpus(added, self.settings)))
        edits = {**self._edits, **dict.fromkeys(dropped), **{entry.id: entry for entry in put}}
        return replace(self, catalog=catalog, router=router, _fitted=self._fitted or self, _edits=edits)

    def warm(self) -> None:
        """Open now what a first question would, after which the model no longer needs its folder."""
        text = "질문 question" if self.language != "en" else "question"
        self.ask_many([text])
        if self._cascade.whole.has_rows:
            self.router.rank(Batch([text]), self._cascade.whole, 1)
        if self.kernel and self.kernel.space.encoder:
            self.kernel.space.encoder.warm()

    def describe(self) -> dict[str, Any]:
        """What was chosen in fitting, and how many questions the model expects to answer."""
        space = self.kernel.space if self.kernel else None
        return {
            "language": self.language,
            "encoder": space.encoder.name if space and space.encoder else None,
            "classifier": self.settings.classifier if self.catalog.categories else None,
            "matcher": None if self.plain else self.settings.matcher,
            "weights": (asdict(space.recipe) if space else {}) | {"category_prior": self.router.prior},
            "first_stage": self.first is not None,
            "decisions": self.decider.estimate,
            **self.notes,
        }

    def save(self, folder: Path) -> None:
        """Write everything that asking needs, the encoder included."""
        model = self._fitted or self
        router = model.router
        parts = {"classifier": router.classifier, "matcher": router.matcher, "first": model.first}
        for name, part in (parts | {"catalog": model.catalog}).items():
            if part is not None:
                part.save(folder / name)
        description = {
            "settings": model.settings.to_dict(),
            "language": model.language,
            "plain": model.plain,
            "parts": [name for name, part in parts.items() if part is not None],
            "router": {
                "fitted_rows": router.fitted_rows,
                "hard_level": router.hard_level,
                "prior": router.prior,
            },
            "decider": model.decider.to_dict(),
            "notes": model.notes,
            "put": [asdict(entry) for entry in self._edits.values() if entry],
            "dropped": [key for key, entry in self._edits.items() if not entry],
        }
        save_json(folder / "model.json", description)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Arrays are mapped and the encoder opened on first use, so the folder must stay until `warm`."""
        saved = load_json(folder / "model.json")
        settings, parts = Settings.from_options(**saved["settings"]), saved["parts"]
        router = Router(
            classifier_type(settings.classifier).load(folder / "classifier")
            if "classifier" in parts
            else None,
            matcher_type(matcher_name(settings, saved["plain"])).load(folder / "matcher")
            if "matcher" in parts
            else None,
            **saved["router"],
        )
        model = cls(
            settings,
            saved["language"],
            saved["plain"],
            Catalog.load(folder / "catalog"),
            router,
            FirstStage.load(folder / "first") if "first" in parts else None,
            Decider.from_dict(saved["decider"]),
            saved["notes"],
        )
        put = [Entry(**entry | {"category": tuple(entry["category"])}) for entry in saved["put"]]
        return model.edited(put, saved["dropped"]) if put or saved["dropped"] else model


def matcher_name(settings: Settings, plain: bool) -> str:
    """A plain classifier has no use for `--matcher`: the kernel's scores are its categories."""
    return "kernel" if plain else settings.matcher


def _batch(questions: Sequence[str]) -> Batch:
    return Batch([gist(normalise(question)) for question in questions])


def _checked(questions: Iterable[str], top: int) -> list[str]:
    if isinstance(questions, str | bytes):
        raise InputError("ask_many takes a list of questions. For one question, use ask.")
    if isinstance(top, bool) or not isinstance(top, int | np.integer) or not 1 <= top <= MAX_TOP:
        raise InputError(f"top is {top!r}. Give a whole number from 1 to {MAX_TOP:,}.")
    questions = list(questions)
    for number, question in enumerate(questions, 1):
        if not isinstance(question, str) or len(question) > MAX_QUESTION_LENGTH:
            which = f"Question {number:,}" if len(questions) > 1 else "The question"
            if not isinstance(question, str):
                raise InputError(f"{which} is {type(question).__name__}, not text. Give a string.")
            raise InputError(
                f"{which} has {len(question):,} characters. The limit is {MAX_QUESTION_LENGTH:,}."
            )
    return questions
