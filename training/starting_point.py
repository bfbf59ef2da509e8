"""`--init`: a new run that carries on from another run's network."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from pydantic import ValidationError

from gomoku_zero.errors import SettingError
from gomoku_zero.evaluation.comparison import positions_per_second
from gomoku_zero.evaluation.model import SHIPPED_MODELS, Model
from gomoku_zero.evaluation.probes import probe_positions
from gomoku_zero.game.rules import Rule
from gomoku_zero.settings import SettingsDict
from models.growth import grown
from models.kinds import new_network
from models.network import Network
from models.shape import NetworkShape
from models.weight_files import Checkpoint, Tensors, load_checkpoint, tensor_group
from training.config import Config, suited_to
from training.directory import RunDirectory
from training.publisher import Publisher
from training.rating.standing import BASELINE, PLAYOUTS, Opponent, Rating, Standing
from training.totals import Totals

SHIPPED = Path("shipped")  # as the value of --init, unless a file has that name
_TIMED = 64  # positions


@dataclass(frozen=True)
class StartingPoint:
    checkpoint: Checkpoint
    run: RunDirectory | None = None  # where it came from, if its replay is to come along

    def tensors(self, config: Config) -> Tensors:
        """The learner's first state, for a network that may be larger."""
        has_learner = tensor_group(self.checkpoint.tensors, "network")  # a shipped one has none
        if has_learner and config.network == self.checkpoint.shape:
            return self.checkpoint.tensors
        return grown_state(self.checkpoint.playing_network(), config.network, config.seed)

    def replay(self, config: Config) -> tuple[Path, int] | None:
        """The folder of a replay that is to come along, and its total."""
        with suppress(ValidationError):  # the weights of a damaged run are still of use
            if self.run is not None and self.checkpoint.info.size == config.size:
                return self.run.replay, Totals.model_validate(self.checkpoint.progress).replay_total
        return None

    def to_beat(self, config: Config) -> tuple[bytes, Standing]:
        """Its model file, and the gate's first state. Ratings go on from its own, if it has one."""
        network, info = self.checkpoint.playing_network(), self.checkpoint.info
        model = Publisher(network, config.size).model_file(network, info)
        # A network that has grown is slower, and must win at equal time.
        playouts = round(PLAYOUTS * _slow_down(Model(model, Path("--init")), config))
        known = self._known_rating(config)
        opponent = known.as_opponent() if known else BASELINE
        return model, Standing(opponent=opponent, start=Opponent(step=info.step, playouts=playouts))

    def _known_rating(self, config: Config) -> Rating | None:
        with suppress(ValidationError):
            rating = Standing.model_validate(self.checkpoint.progress.get("standing")).playing
            is_same = rating and (rating.step, config.size) == (
                self.checkpoint.info.step,
                self.checkpoint.info.size,
            )
            if rating and is_same and rating.is_believed:
                return rating
        return None


def grown_state(small: Network, shape: NetworkShape, seed: int) -> Tensors:
    torch.manual_seed(seed)
    weights = grown(small, shape).state_dict()
    return {f"{g}/{key}": weights[key].clone() for g in ("network", "average") for key in weights}


def _slow_down(start: Model, config: Config) -> float:
    """How many times as long the run's network takes for a position."""
    network, planes = new_network(config.network).eval(), probe_positions(config.size, _TIMED)
    if sum(each.numel() for each in network.parameters()) <= start.info.parameters:
        return 1.0
    larger = Model(Publisher(network, config.size).model_file(network, start.info), start.path)
    fast, slow = (
        positions_per_second(m.fastest_evaluator(config.size), planes) for m in (start, larger)
    )
    return max(1.0, fast / slow)


def checkpoint_path(path: Path, rule: Rule = Rule.FREESTYLE) -> Path:
    """What the user named, which may be `shipped` or a shipped model's file."""
    model = SHIPPED_MODELS[rule] if path == SHIPPED and not path.exists() else path.resolve()
    return model.with_suffix(".safetensors") if model in SHIPPED_MODELS.values() else path


def _told_its_rule(checkpoint: Checkpoint) -> Checkpoint:
    """In each of its copies of the network: the latest and the average."""
    buffers = checkpoint.playing_network().rule_buffers(checkpoint.info.rule)
    named = {key: key.rpartition("/")[2] for key in checkpoint.tensors}
    told = {key: buffers[name].clone() for key, name in named.items() if name in buffers}
    return replace(checkpoint, tensors=checkpoint.tensors | told)


def with_starting_point(
    config: Config, requested: SettingsDict, path: Path
) -> tuple[Config, StartingPoint]:
    """The run's settings and first weights. Its network is no smaller than the checkpoint's."""
    checkpoint = load_checkpoint(checkpoint_path(path, config.rule), config.network)
    old, info = checkpoint.shape, replace(checkpoint.info, rule=config.rule, connect=config.connect)
    label = f"{checkpoint.shape}, at step {info.step:,} and {info.games:,} games"
    config = config.model_copy(update={"init": label})
    if info == checkpoint.info:
        start = StartingPoint(checkpoint, RunDirectory(path) if path.is_dir() else None)
    else:  # the games and ratings of another rule do not hold here
        start = StartingPoint(replace(checkpoint, info=info, progress={}))
    if "own" in (old.kind, config.network.kind):
        if old != config.network:
            fix = (
                "name it with --network FILE.py:Class"
                if old.kind == "own"
                else "leave out --network"
            )
            raise SettingError(f"{path} holds a network of {old}; {fix}")
        return config, start
    asked = NetworkShape.model_validate(old.model_dump() | requested.get("network", {}))
    if not old.fits_in(asked):
        raise SettingError(
            f"{path} holds a network of {old}, which can grow but not shrink or change its kind; "
            "leave [network] out of the config"
        )
    # A preset's size is meant for its own kind of network.
    wanted = config.network if config.network.kind == old.kind else asked
    shape = NetworkShape(
        kind=old.kind,
        blocks=max(old.blocks, wanted.blocks),
        channels=max(old.channels, wanted.channels),
    )
    told = _told_its_rule(start.checkpoint)
    config = suited_to(old, config, requested).model_copy(update={"network": shape})
    return config, replace(start, checkpoint=told)
