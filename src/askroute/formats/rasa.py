"""Rasa's training data, and YAML that is a plain list of rows."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from askroute.errors import InputError
from askroute.formats import objects
from askroute.formats.cells import BadCell, as_text
from askroute.formats.columns import Columns
from askroute.formats.files import file_text
from askroute.formats.limits import MAX_ALIASED_VALUES, MAX_NESTING
from askroute.formats.table import Fault, NumberedRow, Table

_RASA_KEYS = {"nlu", "responses", "stories", "rules", "pipeline", "policies", "intents"}
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\{[^{}]*\}|\[\{[^\[\]]*\}\])")


class _Text(str):
    """Text that knows the line on which it starts."""

    line = 1


class _Loader(yaml.BaseLoader):
    """Builds only text, lists and dicts, so that `no` and `007` stay as typed, and keeps to the limits."""

    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text)
        self._path = path
        self._depth = self._values = self._aliased = 0
        self._sizes: dict[int, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        line = self.peek_event().start_mark.line + 1
        is_alias = self.check_event(yaml.AliasEvent)
        before = self._values
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise InputError(
                f"{self._path}, line {line}: the YAML is nested deeper than the limit of "
                f"{MAX_NESTING} levels. Flatten it."
            )
        node = super().compose_node(parent, index)
        self._depth -= 1
        if not is_alias:
            self._values += 1
            self._sizes[id(node)] = self._values - before
            return node
        # An alias inside its own anchor has no size yet, and would never end.
        size = self._sizes.get(id(node), MAX_ALIASED_VALUES + 1)
        self._values += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise InputError(
                f"{self._path}, line {line}: the aliases stand for more than the limit of "
                f"{MAX_ALIASED_VALUES:,} values. Write the values out."
            )
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        # PyYAML would keep only the last, which loses half of two files that were joined.
        seen = set()
        for name, _ in node.value:
            if isinstance(name.value, str) and name.value in seen:
                raise InputError(
                    f"{self._path}, line {name.start_mark.line + 1}: a mapping has `{name.value}` twice. "
                    "Join the two."
                )
            seen.add(name.value if isinstance(name.value, str) else None)
        return super().construct_mapping(node, deep)

    def construct_scalar(self, node: Any) -> _Text:
        # YAML made from JSON spells an emoji as two escaped halves.
        whole = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _Text("" if node.style is None and whole in ("~", "null") else whole)
        text.line = node.start_mark.line + (2 if node.style in ("|", ">") else 1)
        return text


def read(path: Path, columns: Columns) -> Iterator[Table]:
    for document in _documents(path, columns.options.encoding):
        if isinstance(document, dict) and _RASA_KEYS & document.keys():
            header = ["question", "answer_id", "category"]
            answers = _answers(document.get("responses"), path)
            yield Table(str(path), header, _rows(document.get("nlu"), path), fixed=True, answers=answers)
        elif document:
            yield from objects.from_document(document, str(path), columns)


def _documents(path: Path, encoding: str | None) -> Iterator[Any]:
    try:
        loader = _Loader(file_text(path, encoding), path)
        while loader.check_data():
            yield loader.get_data()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: this is not YAML ({error.problem}). Correct it.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {str(error).splitlines()[0]}. Correct it.") from None


def _rows(nlu: Any, path: Path) -> Iterator[NumberedRow]:
    """`faq/voice` is an answer in the category `faq`. An intent with no `/` is its own category."""
    if nlu and not (isinstance(nlu, list) and all(isinstance(item, dict) for item in nlu)):
        raise InputError(f"{path}: `nlu` is not a list of intents. Start each with `- intent: NAME`.")
    for item in nlu or ():
        # Synonyms, regexes and lookup tables have examples too, which are not questions.
        if isinstance(intent := item.get("intent"), _Text):
            category = tuple(intent.split("/")[:-1]) or (str(intent),)
            for line, example in _examples(item.get("examples"), intent.line):
                if isinstance(example, Fault):
                    yield line, example
                else:
                    yield line, [_ENTITY.sub(r"\1", example), str(intent), category]


def _examples(examples: Any, line: int) -> Iterator[tuple[int, str | Fault]]:
    malformed = Fault(
        "it is not an example", "Write `examples: |`, then each example after `- ` on its own line"
    )
    if isinstance(examples, _Text):
        for number, text in enumerate(map(str.strip, examples.split("\n")), examples.line):
            if text and not text.startswith("#"):
                yield number, text[1:] if text.startswith("-") else malformed
    elif isinstance(examples, list):
        for example in examples:
            given = example.get("text") if isinstance(example, dict) else example
            yield (given.line, given) if isinstance(given, _Text) else (line, malformed)
    else:
        yield line, malformed


def _answers(responses: Any, path: Path) -> dict[str, str]:
    """Of a response's variations, the first that holds for every channel and condition."""
    if responses and not isinstance(responses, dict):
        raise InputError(f"{path}: `responses` is not a mapping. Start each with `utter_NAME:`.")
    answers = {}
    for name, variations in (responses or {}).items():
        listed = variations if isinstance(variations, list) else []
        texts = [v for v in listed if isinstance(v, dict) and isinstance(v.get("text"), str)]
        if texts:
            best = min(texts, key=lambda variation: "channel" in variation or "condition" in variation)
            try:
                answers[as_text(name.removeprefix("utter_"))] = as_text(best["text"])
            except BadCell as bad:
                raise InputError(f"{path}, line {name.line}: {bad.fault.reason}. {bad.fault.fix}.") from None
    return answers
