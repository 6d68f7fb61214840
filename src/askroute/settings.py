"""The choices that a build is made with. Field names are those of the command-line options."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from askroute.errors import InputError

EFFORTS = ("fast", "balanced", "best")
ROUTINGS = ("soft", "hard", "none")
DISTANCES = ("cosine", "euclidean")

PRESETS: dict[str, dict[str, Any]] = {
    "electra-glove-lstm": {"classifier": "electra-glove-lstm"},
    "classify-then-match": {
        # With no checkpoint named, `transformer` takes KoBERT for Korean and BERT for English.
        "classifier": "transformer",
        "routing": "hard",
        "augment": ("meta",),
        "matcher": "tfidf+word2vec",
        "distance": "cosine",
    },
}


def check_choice(option: str, value: str, choices: Collection[str]) -> None:
    """Fail, listing the valid names, unless `value` is one of them."""
    if value not in choices:
        raise InputError(f"--{option} {value!r} is not known. Choose from: {', '.join(choices)}.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`None` leaves a choice to the archive's language or to the part that it concerns."""

    effort: str = "balanced"
    precision: float = 0.95
    encoder: str | None = None
    category_separator: str = "/"
    seed: int = 0

    classifier: str = "kernel"
    checkpoint: str | None = None
    vectors: str | None = None
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None

    matcher: str = "kernel"
    distance: str = "cosine"
    stop_words: str | None = None
    routing: str = "soft"
    route_level: int = 1

    augment: tuple[str, ...] = ()
    augment_to: int | None = None
    synonyms: str | None = None

    def __post_init__(self) -> None:
        check_choice("effort", self.effort, EFFORTS)
        check_choice("routing", self.routing, ROUTINGS)
        check_choice("distance", self.distance, DISTANCES)
        if not 0 < self.precision < 1:
            raise InputError(f"--precision is {self.precision}. Give a share between 0 and 1, such as 0.95.")
        for name in ("epochs", "batch_size", "learning_rate", "route_level", "augment_to"):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise InputError(f"--{name.replace('_', '-')} is {value}. Give a number above 0.")

    @classmethod
    def from_options(cls, *, preset: str | None = None, **options: Any) -> Self:
        """The defaults, overridden by the preset and then by each option that is not `None`."""
        names = [field.name for field in fields(cls)]
        for name in options.keys() - names:
            raise InputError(f"There is no option {name!r}. The options are: preset, {', '.join(names)}.")
        chosen: dict[str, Any] = {}
        if preset is not None:
            check_choice("preset", preset, PRESETS)
            chosen |= PRESETS[preset]
        chosen |= {name: value for name, value in options.items() if value is not None}
        augment = chosen.get("augment", ())
        chosen["augment"] = (augment,) if isinstance(augment, str) else tuple(augment)
        for name in ("encoder", "checkpoint", "vectors", "stop_words", "synonyms"):
            if name in chosen:  # may be a Path
                chosen[name] = str(chosen[name])
        return cls(**chosen)

    def to_dict(self) -> dict[str, Any]:
        """JSON-ready values that `from_options` takes back."""
        return asdict(self) | {"augment": list(self.augment)}
