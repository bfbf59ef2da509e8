"""A model file: one ONNX graph, with metadata that says what it was trained for."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from gomoku_zero.errors import ModelError, SettingError
from gomoku_zero.evaluation.evaluator import Evaluator, softmax
from gomoku_zero.evaluation.fastest import fastest_evaluator
from gomoku_zero.evaluation.onnx_evaluator import INPUT, OUTPUTS, OnnxEvaluator
from gomoku_zero.evaluation.planes import Plane, encode, new_planes
from gomoku_zero.files import MIB, read_bytes
from gomoku_zero.game.game import Game
from gomoku_zero.game.rules import (
    DEFAULT_CONNECT,
    Colour,
    GameKind,
    Rule,
    check_connect,
    check_size,
)
from gomoku_zero.native.compiled import FloatRows, Floats
from gomoku_zero.words import duration

FORMAT_VERSION = 2  # 2 adds `connect`. A model for five in a row is still written as 1
MAX_MODEL_BYTES = 256 * MIB
MODEL_NAME = "model.onnx"  # inside a run directory
_WEIGHTS = Path(__file__).resolve().parent.parent / "weights"
SHIPPED_MODELS = {rule: _WEIGHTS / f"{rule}-15.onnx" for rule in Rule}
SHIPPED_MODEL = SHIPPED_MODELS[Rule.FREESTYLE]
_SMALLEST_FOR_SHIPPED = 11  # from this size up, the freestyle one is known to beat `classical`
_REQUIRED_METADATA = ("format_version", "rule", "size", "parameters")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelInfo:
    rule: Rule
    size: int  # trained on; the network runs on any
    parameters: int = field(compare=False)  # a migration may add a head to the same network
    seconds: float = 0.0  # this and the rest: training totals
    step: int = 0
    games: int = 0
    positions: int = 0
    precision: str = "float32"
    connect: int = DEFAULT_CONNECT
    tactics: bool = True  # in the search that trained it, and so in the one that plays it

    @property
    def kind(self) -> GameKind:
        return GameKind(self.size, self.rule, self.connect)

    def as_metadata(self) -> dict[str, str]:
        fields = {"format_version": FORMAT_VERSION, **asdict(self)}
        if self.connect == DEFAULT_CONNECT:
            fields["format_version"] = 1
            del fields["connect"]
        return {key: str(value) for key, value in fields.items()}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], path: Path) -> Self:
        try:
            version = int(metadata["format_version"])
            if version <= FORMAT_VERSION:
                rule = Rule(metadata["rule"])
                return cls(
                    rule=rule,
                    connect=check_connect(int(metadata.get("connect", DEFAULT_CONNECT)), rule),
                    size=check_size(int(metadata["size"])),
                    parameters=int(metadata["parameters"]),
                    seconds=float(metadata.get("seconds", 0)),
                    step=int(metadata.get("step", 0)),
                    games=int(metadata.get("games", 0)),
                    positions=int(metadata.get("positions", 0)),
                    precision=metadata.get("precision", "float32"),
                    tactics=metadata.get("tactics") != "False",
                )
        except KeyError:
            raise _foreign(path, _lacking("metadata", _REQUIRED_METADATA, metadata)) from None
        except ValueError as error:
            raise _foreign(path, f"its metadata is wrong ({error!s:.100})") from None
        raise ModelError(f"{path} has format version {version}; upgrade gomoku-zero to read it")


class Model:
    def __init__(self, data: bytes, path: Path) -> None:
        self.data, self.path = data, path
        self._is_shipped = path in SHIPPED_MODELS.values()
        self._warned_sizes: set[int] = set()
        try:
            trial = OnnxEvaluator(data, is_brief=True)
            metadata = trial.session.get_modelmeta().custom_metadata_map
        except Exception:  # ONNX Runtime's errors share no narrower base class
            raise ModelError(
                f"{path} is damaged or not an ONNX file; export_onnx.py makes one from a run"
            ) from None
        if "format_version" not in metadata:  # say all that is missing, not one part at a time
            self._check_names(trial, _lacking("metadata", _REQUIRED_METADATA, metadata))
        self.info = ModelInfo.from_metadata(metadata, path)
        self._check_names(trial)
        if fault := _fault_in_outputs(trial, self.info.size):
            raise ModelError(f"{path} gives no usable policy and value: {fault}; export it again")

    @cached_property
    def _exact(self) -> Evaluator:
        return OnnxEvaluator(self.data)

    def evaluate(self, games: Sequence[Game]) -> tuple[FloatRows, Floats]:
        """Priors [N, y * size + x], zero on stones and fouls, and values [N] for each mover."""
        if len({game.size for game in games}) != 1:
            raise SettingError("give one or more games, all on boards of one size")
        for game in games:
            self.check_fits(game)
        planes = np.stack([encode(game) for game in games]).astype(np.int8)
        logits, values, *_ = self._exact(planes)
        taken = (planes[:, Plane.MOVER] | planes[:, Plane.OPPONENT]).reshape(len(games), -1) > 0
        for row, game in zip(taken, games, strict=True):
            if game.to_move is Colour.BLACK:
                row[[y * game.size + x for x, y in game.forbidden()]] = True
        return softmax(np.where(taken, np.float32(-1e30), logits)) * ~taken, values

    def fastest_evaluator(self, size: int) -> Evaluator:
        """For boards of one size. Finding out which that is can take a second."""
        return fastest_evaluator(self.data, size, self.info.precision != "float32", self.info.size)

    def knows(self, size: int) -> bool:
        """Whether it was trained on this size, or is a shipped one on a board large enough."""
        return size == self.info.size or (self._is_shipped and size >= _SMALLEST_FOR_SHIPPED)

    def suits(self, game: Game) -> bool:
        """Whether it was trained for this game, and knows its board."""
        info = self.info
        return (game.rule, game.connect) == (info.rule, info.connect) and self.knows(game.size)

    def check_fits(self, game: Game) -> None:
        """Refuse another game, and warn once of each size that the model does not know."""
        if game.connect != self.info.connect:
            raise self._other_row(game)
        if game.rule is not self.info.rule:
            raise ModelError(
                f"{self.path} was trained for {self.info.rule}, not {game.rule}; "
                f"play with --rule {self.info.rule}, or train with --rule {game.rule}"
            )
        if not self.knows(game.size) and game.size not in self._warned_sizes:
            trained = self.info.size
            if _fault_in_outputs(OnnxEvaluator(self.data, is_brief=True), game.size):
                raise ModelError(
                    f"{self.path} plays only on {trained} x {trained}; add --size {trained}"
                )
            self._warned_sizes.add(game.size)
            _log.warning(
                f"{self.path} was trained on {trained} x {trained}, so it may play badly on "
                f"{game.size} x {game.size}; --size {trained} gives it its own board."
            )

    def describe(self) -> str:
        info = self.info
        name = "the shipped model" if self._is_shipped else f"model {self.path}"
        return (
            f"{name} ({info.kind.name}, {info.size} x {info.size}), "
            f"trained for {duration(info.seconds)} on {info.games:,} games"
            + ("" if info.tactics else " without tactics")
        )

    def _other_row(self, game: Game) -> ModelError:
        if self._is_shipped:
            return ModelError(
                f"the shipped models play five in a row, not connect {game.connect}; make one with "
                f"train.py --size {game.size} --connect {game.connect}, and name it as the model"
            )
        info = self.info
        return ModelError(
            f"{self.path} was trained for connect {info.connect}, not {game.connect}; "
            f"play with --size {info.size} --connect {info.connect}"
        )

    def _check_names(self, trial: OnnxEvaluator, *other_faults: str) -> None:
        session = trial.session
        faults = [
            _lacking("input", [INPUT], [each.name for each in session.get_inputs()]),
            _lacking("output", OUTPUTS, [each.name for each in session.get_outputs()]),
            *other_faults,
        ]
        if any(faults):
            raise _foreign(self.path, "; ".join(filter(None, faults)))


def _fault_in_outputs(evaluator: Evaluator, size: int) -> str:
    planes = new_planes(2, size)
    try:
        logits, values, *_ = evaluator(planes)
    except Exception:
        return f"it cannot run on float32 planes of shape {list(planes.shape)} alone"
    shapes = [list(np.shape(each)) for each in (logits, values)]
    if shapes != (wanted := [[2, size**2], [2]]):
        return "their shapes are {} and {}, not {} and {}".format(*shapes, *wanted)
    return "" if np.isfinite(logits).all() and np.isfinite(values).all() else "they are not finite"


def _lacking(kind: str, wanted: Sequence[str], present: Collection[str]) -> str:
    missing = ", ".join(repr(name) for name in wanted if name not in present)
    return missing and f"it lacks the {kind} {missing}"


def _foreign(path: Path, fault: str) -> ModelError:
    return ModelError(f"{path} is not a gomoku-zero model: {fault}. train.py makes one")


def load_model(path: str | Path = SHIPPED_MODEL) -> Model:
    """Open an ONNX file, or the one in a run directory."""
    path = Path(path)
    if path.is_dir():
        if not (path / MODEL_NAME).is_file():
            raise ModelError(f"{path} holds no {MODEL_NAME}; give a run directory or a model file")
        path /= MODEL_NAME
    return _opened(read_bytes(path, MAX_MODEL_BYTES), path)


@lru_cache(maxsize=8)  # a match makes its players anew for every game
def _opened(data: bytes, path: Path) -> Model:
    return Model(data, path)
