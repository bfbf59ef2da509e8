"""What the alpha-beta search thinks a point is worth, and the TOML file that says so.

A *term* is a pattern that a stone on an empty point would make (`open_three`), or two that it
would make at once (`four-open_three`). A point is worth the sum of its terms.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any

import tomli_w

from gomoku_zero.errors import FileError
from gomoku_zero.files import read_toml
from gomoku_zero.game.patterns import Pattern
from gomoku_zero.game.rules import MAX_SIZE

FORMAT_VERSION = 1
MAX_WIDTH = MAX_SIZE * MAX_SIZE
_MAX_WEIGHT = 20_000_000  # a point's ten terms, times a ratio, then fit in 32 bits
_MAX_RATIO = 10

_SCORED = [pattern for pattern in reversed(Pattern) if pattern >= Pattern.CLOSED_TWO]
TERMS: dict[str, tuple[Pattern, ...]] = {
    "-".join(pattern.name.lower() for pattern in patterns): patterns
    for length in (1, 2)
    for patterns in combinations_with_replacement(_SCORED, length)
}
Terms = Mapping[str, float]  # a missing term is worth nothing

_REFERENCE_TERMS = {
    "five": 10_000_000,
    "open_four": 1_000_000,
    "four": 100_000,
    "open_three": 50_000,
    "broken_three": 40_000,
    "closed_three": 5_000,
    "open_two": 1_000,
    "closed_two": 100,
    "four-four": 800_000,
    "four-open_three": 400_000,
    "four-broken_three": 400_000,
    "open_three-open_three": 150_000,
    "open_three-broken_three": 150_000,
    "broken_three-broken_three": 150_000,
}


@dataclass(frozen=True, eq=False)
class Weights:
    """The defaults are the reference weights. Each table left as `None` is `patterns` again."""

    width: int = 10  # how many moves of a position are searched
    scale: float = 600_000  # a score is reported as the value tanh(score / scale)
    tempo: float = 0  # what having the move is worth
    black_attack: float = 1.0  # with Black to move, Black's points count this much
    black_defence: float = 0.9  # ... and White's this much
    white_attack: float = 1.0
    white_defence: float = 0.9
    patterns: Terms = field(default_factory=_REFERENCE_TERMS.copy)  # the mover's points
    opponent: Terms | None = None  # the other side's points
    making: Terms | None = None  # ranks a move by what it makes
    spoiling: Terms | None = None  # ... and by what the opponent would have made there


REFERENCE = Weights()

_TABLES = ("patterns", "opponent", "making", "spoiling")
_RANGES = {"width": (1, MAX_WIDTH), "scale": (1, _MAX_WEIGHT), "tempo": (-_MAX_WEIGHT, _MAX_WEIGHT)}


def format_weights(weights: Weights) -> str:
    given = {name: value for name, value in asdict(weights).items() if value is not None}
    return tomli_w.dumps({"format_version": FORMAT_VERSION, **given})


def load_weights(path: Path) -> Weights:
    """Read a weights file. Whatever it leaves out is as in the reference weights."""
    settings = read_toml(path)
    if not settings:
        raise FileError(f"{path} holds no weights; `gomoku-zero tune` writes such a file")
    version = settings.pop("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise FileError(
            f"{path} has format_version {version!r:.20}, not {FORMAT_VERSION}; upgrade gomoku-zero"
        )
    known = [each.name for each in fields(Weights)]
    for name, value in settings.items():
        if name not in known:
            raise FileError(f"{path}: unknown key {name!r:.40}; choose from {', '.join(known)}")
        if name in _TABLES:
            _check_terms(path, name, value)
        else:
            _check_number(path, name, value, *_RANGES.get(name, (0, _MAX_RATIO)))
    settings["patterns"] = _REFERENCE_TERMS | settings.get("patterns", {})
    for name in settings.keys() & _TABLES:
        settings[name] = settings["patterns"] | settings[name]
    return Weights(**settings)


def _check_terms(path: Path, table: str, terms: Any) -> None:
    if not isinstance(terms, dict):
        raise FileError(f"{path}: {table} must be a table; start it with the line [{table}]")
    for name, value in terms.items():
        if name not in TERMS:
            singles = ", ".join(pattern.name.lower() for pattern in _SCORED)
            raise FileError(
                f"{path}: unknown term {name!r:.40} in [{table}]; choose from {singles}, "
                "or join two in that order, as in four-open_three"
            )
        _check_number(path, f"{table}.{name}", value, -_MAX_WEIGHT, _MAX_WEIGHT)


def _check_number(path: Path, name: str, value: Any, low: int, high: int) -> None:
    kinds, noun = ((int,), "whole number") if name == "width" else ((int, float), "number")
    if type(value) not in kinds or not low <= value <= high:
        raise FileError(f"{path}: {name} must be a {noun} from {low:,} to {high:,}")
