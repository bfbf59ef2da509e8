"""Every setting of a run, in one validated whole. `config.toml` is this, with its descriptions."""

import difflib
import logging
import textwrap
from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import BaseModel, Field, ValidationError

from gomoku_zero.errors import SettingError
from gomoku_zero.game.rules import DEFAULT_SIZE, MAX_SIZE, MIN_SIZE, GameKind, Rule
from gomoku_zero.settings import SettingsDict, SettingsGroup, flattened
from models.shape import NetworkShape
from selfplay.settings import Job, SelfPlaySettings

_SAMPLES_PER_CORE, _MOST_CORES = 64, 16  # in a batch of the cpu preset
_EARLY_STONES = 4  # on the board by the time that a first defence is needed
_CARD_BATCH = 512  # a smaller one launches as many operations


class LearnerSettings(SettingsGroup):
    batch_size: int = Field(
        default=128, ge=8, le=16384, description="Samples in one learning step."
    )
    sample_reuse: float = Field(
        default=3.5, gt=0, le=100, description="How often a position is learned from, on average."
    )
    most_reuse: float = Field(
        default=0.0,
        ge=0,
        le=100,
        description="A card that has time to spare raises sample_reuse, up to this.",
    )
    learning_rate: float = Field(
        default=0.008,
        gt=0,
        le=1,
        description="At the start of a network's training. It falls in a straight line to the end.",
    )
    weight_decay: float = Field(default=0.05, ge=0, le=10, description="Decoupled, as in AdamW.")
    value_weight: float = Field(
        default=1.0, gt=0, le=100, description="Of the value loss, beside the policy loss."
    )
    average_steps: int = Field(
        default=100,
        ge=1,
        description="The network that plays is an average over about so many steps.",
    )
    wait_positions: int = Field(
        default=250_000,
        ge=0,
        description="Weights that come without their replay wait until it holds so many positions, "
        "or its whole window.",
    )


class ReplaySettings(SettingsGroup):
    capacity: int = Field(
        default=200_000,
        ge=100,
        le=50_000_000,
        description="The most positions held, at 284 bytes each.",
    )
    window_share: float = Field(
        default=0.4,
        gt=0,
        le=1,
        description="Learn from the newest such share of all positions so far, up to the capacity.",
    )


class RatingSettings(SettingsGroup):
    time_share: float = Field(
        default=0.07,
        ge=0.001,
        le=0.1,
        description="The most of the run's time that rating may take.",
    )
    games: int = Field(
        default=2000, ge=2, le=2000, description="The most games with one opponent in a rating."
    )


class Config(SettingsGroup):
    format_version: Literal[2] = Field(default=2, description="Of this file.")
    preset: Literal["quick", "cpu", "gpu", "alphazero"] = Field(
        default="quick", description="Where defaults come from."
    )
    rule: Rule = Field(default=Rule.FREESTYLE, description="freestyle, standard or renju.")
    size: int = Field(
        default=DEFAULT_SIZE, ge=MIN_SIZE, le=MAX_SIZE, description="The side of the board."
    )
    connect: Literal[4, 5] = Field(
        default=5, description="The stones in a winning row: 5, or in freestyle 4."
    )
    seed: int = Field(
        default=0, ge=0, lt=2**63, description="For the first weights and all random choices."
    )
    minutes: float = Field(
        default=10, ge=0, le=1e6, description="How long one invocation trains. 0: no such limit."
    )
    total_minutes: float = Field(
        default=0,
        ge=0,
        le=1e7,
        description="How long the run trains, over all its invocations. 0: no such plan.",
    )
    games: int = Field(default=0, ge=0, description="The games that end it. 0: no such limit.")
    steps: int = Field(default=0, ge=0, description="The steps that end it. 0: no such limit.")
    deterministic: bool = Field(
        default=False, description="One core does all in turn, so a seed gives the same weights."
    )
    device: Literal["auto", "cpu", "cuda", "mps"] = Field(
        default="auto", description="auto takes an NVIDIA card if there is one."
    )
    workers: int = Field(
        default=0, ge=0, le=4096, description="Self-play workers. 0 suits the machine."
    )
    iteration_seconds: float = Field(
        default=15,
        ge=0.1,
        le=3600,
        description="Between checkpoints, each of which gives workers new weights.",
    )
    init: str = Field(default="", description="The weights that --init gave. Only a label.")
    records: str = Field(default="", description="The games that --records gave. Only a label.")
    network_class: str = Field(default="", description="The class of --network. Only a label.")
    network: NetworkShape = NetworkShape()
    selfplay: SelfPlaySettings = SelfPlaySettings()
    learner: LearnerSettings = LearnerSettings()
    replay: ReplaySettings = ReplaySettings()
    rating: RatingSettings = RatingSettings()

    @property
    def game(self) -> GameKind:
        return GameKind(self.size, self.rule, self.connect)

    def job(self, seed: int) -> Job:
        return Job(self.size, self.rule, self.selfplay, seed, self.connect)


def merged(*layers: SettingsDict) -> SettingsDict:
    """Later layers win, key by key."""
    result: SettingsDict = {}
    for layer in layers:
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both_tables else value
    return result


_NIGHT: SettingsDict = {
    "iteration_seconds": 30,
    "network": {"kind": "star", "blocks": 6, "channels": 48},
    "selfplay": {"playouts": 64, "temperature": 1.4, "real_draws": True},
    "learner": {"batch_size": 512, "average_steps": 400},
    "replay": {"capacity": 1_000_000},
}
# What a plan of fewer core-hours takes instead. A small network plays more games.
_SHORTER: dict[float, SettingsDict] = {
    24: {"network": {"blocks": 4}},
    6: {
        "network": {"channels": 32},
        "selfplay": {"playouts": 48, "real_draws": False},
        "learner": {"batch_size": 256},
    },
}
PRESETS: dict[str, SettingsDict] = {
    "quick": {
        "network": {"kind": "star", "blocks": 2, "channels": 32},
        "selfplay": {"temperature": 1.3},
    },
    "cpu": _NIGHT | {"minutes": 120},
    "gpu": merged(
        _NIGHT, {"minutes": 480, "learner": {"most_reuse": 7}, "replay": {"capacity": 4_000_000}}
    ),
    # The published algorithm. docs/tutorial.md goes from here to `quick`, a step at a time.
    "alphazero": {
        "iteration_seconds": 10,
        "network": {"kind": "plain", "blocks": 3, "channels": 32},
        "selfplay": {
            "root": "puct",
            "playouts": 64,
            "c_puct": 4,
            "sampled_moves": 30,
            "tactics": False,
            "transpositions": False,
            "first_play_from_parent": False,
            "backup_sharpness": 0,
            "certainty_power": 0,
            "pattern_positions": 0,
            "dealt_openings": False,
            "outcome_weight": 1,
            "restart_share": 0,
            "surprise": 2,
        },
        "learner": {"sample_reuse": 6},
        "replay": {"window_share": 1},
    },
}


def preset_for(
    name: str, cores: int, minutes: float | None = None, size: int = DEFAULT_SIZE
) -> SettingsDict:
    """For a new run of so many minutes, or else of the preset's own."""
    if name == "quick":
        return PRESETS[name]
    if name == "alphazero":
        # The side that is behind tries every move once, and needs as many playouts again to choose.
        playouts = max(PRESETS[name]["selfplay"]["playouts"], 2 * (size**2 - _EARLY_STONES))
        return merged(PRESETS[name], {"selfplay": {"playouts": playouts}})
    core_hours = cores * (minutes or PRESETS[name]["minutes"]) / 60
    preset = merged(PRESETS[name], *(_SHORTER[n] for n in _SHORTER if core_hours < n))
    # Many cores take larger steps, of which less is serial. They still take more of them.
    batch = _SAMPLES_PER_CORE * min(cores, _MOST_CORES) if name == "cpu" else _CARD_BATCH
    return merged(preset, {"learner": {"batch_size": max(preset["learner"]["batch_size"], batch)}})


def suited_to(start: NetworkShape, config: Config, requested: SettingsDict) -> Config:
    """A star as wide as a long plan's goes on with that plan's games and steps, however briefly.

    Games that are cut short would show its head for draws none.
    """
    is_wide = start.kind == "star" and start.channels >= _NIGHT["network"]["channels"]
    if not (is_wide and config.preset in ("cpu", "gpu")):
        return config
    batch = max(config.learner.batch_size, _NIGHT["learner"]["batch_size"])
    recipe = {"selfplay": _NIGHT["selfplay"], "learner": {"batch_size": batch}}
    groups = {
        name: getattr(config, name).model_copy(update=values | requested.get(name, {}))
        for name, values in recipe.items()
    }
    return config.model_copy(update=groups)


def _migrated(table: SettingsDict, source: Path | str) -> SettingsDict:
    """Version 1 had a [teacher], and two defaults that would now lose strength."""
    table = dict(table)
    if isinstance(teacher := table.pop("teacher", None), dict) and teacher.get("share"):
        message = (
            "%s asks for a teacher. It gained nothing and is gone, so the network learns alone."
        )
        logging.getLogger("gomoku_zero").warning(message, source)
    if table.get("format_version") == 1:
        table["format_version"], defaults = 2, Config().model_dump()
        for group, key, old in (("learner", "wait_positions", 15_000), ("rating", "games", 200)):
            if isinstance(values := table.get(group), dict) and values.get(key) == old:
                table[group] = values | {key: defaults[group][key]}
    return table


def validated(table: SettingsDict, source: Path | str) -> Config:
    """The config that `table` describes, or one line about the first thing wrong with it."""
    try:
        return Config.model_validate(_migrated(table, source))
    except ValidationError as errors:
        error = errors.errors()[0]
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        known = list(flattened(Config().model_dump()))
        close = [name for name in known if name.endswith(f".{error['loc'][-1]}")]
        close += difflib.get_close_matches(key, known, 1)
        fix = f"did you mean {close[0]}?" if close else "any run's config.toml lists them all"
        raise SettingError(f"{source}: unknown setting {key!r}; {fix}")
    if key == "format_version":
        raise SettingError(f"{source} has format version {error['input']!r}; upgrade gomoku-zero")
    problem = error["msg"].replace("Input", "it")
    raise SettingError(f"{source}: {key} is {error['input']!r:.40}, but {problem}")


def as_toml(group: BaseModel) -> str:
    """Every setting under its description."""
    values, lines = group.model_dump(mode="json"), []
    for name, declaration in type(group).model_fields.items():
        if isinstance(inner := getattr(group, name), BaseModel):
            lines += ["", f"[{name}]", as_toml(inner).rstrip()]
        else:
            lines += [f"# {line}" for line in textwrap.wrap(declaration.description or "", 98)]
            lines.append(tomli_w.dumps({name: values[name]}).rstrip())
    return "\n".join(lines) + "\n"
