"""From the command line to a run: which directory, and which settings."""

from collections.abc import Callable
from pathlib import Path

from gomoku_zero.errors import SettingError
from gomoku_zero.files import read_toml
from gomoku_zero.game.rules import DEFAULT_CONNECT, check_connect
from gomoku_zero.outputs import check_output
from gomoku_zero.processes import usable_cores
from gomoku_zero.settings import SettingsDict, flattened
from training.config import Config, merged, preset_for, validated
from training.directory import RunDirectory

_LIMITS = ("minutes", "games", "steps")
# These are never taken over from the last invocation.
_PER_INVOCATION = (*_LIMITS, "deterministic", "device", "workers")
_NO_LIMIT = "a limit of 0 is none; give --minutes, --games or --steps above 0"
_FIXED_FOR_A_RUN = ("rule", "size", "connect", "network.kind", "network.blocks", "network.channels")

SECONDS_TO_TAKE_BACK = 60  # a resume with other settings saves nothing before then

Say = Callable[[str], None]


def requested_settings(
    config_file: Path | None, flags: SettingsDict, settings: SettingsDict | None = None
) -> SettingsDict:
    """What the user asked for this time: the file's settings, `settings`, and then the flags."""
    layers = {
        str(config_file): {} if config_file is None else read_toml(config_file),
        "settings": settings or {},
        "the command line": {key: value for key, value in flags.items() if value is not None},
    }
    requested = merged(
        *(
            validated(layers[name], name).model_dump(mode="json", exclude_unset=True)
            for name in layers
        )
    )
    has_work_limit = requested.get("games") or requested.get("steps")
    for label in ("init", "records"):  # which only the flags of these names set
        requested.pop(label, None)
    if has_work_limit or requested.get("total_minutes"):
        requested.setdefault("minutes", 0)  # or the preset's time would end a fair comparison
    elif 0 in map(flags.get, _LIMITS):
        raise SettingError(_NO_LIMIT)
    if requested.get("deterministic"):
        if not has_work_limit:
            raise SettingError("--deterministic needs a limit of work; add --games or --steps")
        if requested.get("device", "cpu") not in ("cpu", "auto"):
            raise SettingError("--deterministic trains on the CPU; leave out --device")
        requested["device"] = "cpu"
    return requested


def resolve(
    requested: SettingsDict,
    run_dir: Path | None,
    has_gpu: bool,
    say: Say = print,
    network: str | type | None = None,
    force: bool = False,
) -> tuple[Config, RunDirectory]:
    """Layer the preset, what an existing run was using, and what was asked for."""
    preset, asked = requested.get("preset", "gpu" if has_gpu else "cpu"), validated(requested, "")
    check_connect(asked.connect, asked.rule)
    run = RunDirectory(run_dir or Path("runs", _run_name(preset, asked)))
    if "preset" not in requested and not (run.can_resume and run_dir):
        say(f"{'Found a GPU' if has_gpu else 'Training on the CPU'}, so the preset is {preset}.")
        on_a_gpu = run.root.with_name(_run_name("gpu", asked))
        if not (run.can_resume or run_dir or has_gpu) and on_a_gpu.is_dir():
            say(f"To continue {on_a_gpu} instead, add --preset gpu.")
    if not run.can_resume:
        _refuse_to_overwrite(run, force)
        planned = requested.get("total_minutes") or requested.get("minutes")
        defaults = preset_for(preset, usable_cores(), planned, asked.size)
        config = validated(merged(defaults, {"preset": preset}, requested), run.root)
        return _with_network(_with_a_limit(config), network, run), run

    from training.run.recovery import last_whole_checkpoint, saved_settings  # it starts the engine

    saved = saved_settings(run, preset, say)
    _refuse_other_source(saved, asked, run)
    preset = requested.get("preset", saved.preset)
    kept = saved.model_dump(mode="json", exclude=set(_PER_INVOCATION))
    if preset != saved.preset:
        kept = saved.game._asdict() | {"seed": saved.seed}
        kept |= {"init": saved.init, "total_minutes": saved.total_minutes}
        kept |= {"network": {"kind": "own"}} if saved.network.kind == "own" else {}
    if total := requested.get("total_minutes", saved.total_minutes):
        kept["minutes"] = 0
        if last_whole_checkpoint(run)[0].progress.get("seconds", 0) >= 60 * total:
            if "total_minutes" in requested or not requested.keys() & set(_LIMITS):
                raise SettingError(
                    f"{run.root} has had its {total:g} minutes; to train on, give a larger "
                    "--total-minutes"
                )
            kept["total_minutes"] = 0
    defaults = preset_for(preset, usable_cores(), total or requested.get("minutes"), saved.size)
    config = validated(merged(defaults, kept, {"preset": preset}, requested), run.root)
    config = _with_network(_with_a_limit(config), network, run)
    refuse_conflicts(config, saved.model_dump(mode="json"), run)
    if changes := changed_settings(saved, config):
        say(
            f"{run.root} exists, and goes on with other settings: {', '.join(changes)}. For a "
            "separate experiment, press Ctrl-C now, which leaves it as it was, and give a new "
            "--run-dir."
        )
    return config, run


def _run_name(preset: str, asked: Config) -> str:
    row = "" if asked.connect == DEFAULT_CONNECT else f"-connect{asked.connect}"
    return f"{preset}-{asked.rule}-{asked.size}{row}" + ("-records" if asked.records else "")


def _refuse_other_source(saved: Config, asked: Config, run: RunDirectory) -> None:
    """A run learns either by self-play or from records."""
    onward = f"start a new run with --init {run.root} and another --run-dir"
    if saved.records and not asked.records:
        raise SettingError(
            f"{run.root} learns from records; give --records again, or for self-play {onward}"
        )
    if asked.records and not saved.records:
        raise SettingError(f"{run.root} learns by self-play; to go on from records, {onward}")


def _with_a_limit(config: Config) -> Config:
    if not (config.minutes or config.total_minutes or config.games or config.steps):
        raise SettingError(_NO_LIMIT)
    if config.deterministic and config.total_minutes:
        raise SettingError("--deterministic lets no clock set the rate; give --total-minutes 0")
    return config


def _with_network(config: Config, network: str | type | None, run: RunDirectory) -> Config:
    if network is not None:
        from training.run.own_network import own_shape

        shape = own_shape(network, config.size)
        assert shape.module_class is not None
        label = shape.module_class.__name__
        return config.model_copy(update={"network": shape, "network_class": label})
    if config.network.kind == "own":
        raise SettingError(
            f"{run.root} has a network of its own, whose code runs only when you name it; add "
            "--network FILE.py:Class, or network= in Python"
        )
    return config


def changed_settings(saved: Config, config: Config) -> list[str]:
    old, new = (
        flattened(each.model_dump(mode="json", exclude=set(_PER_INVOCATION)))
        for each in (saved, config)
    )
    return [f"{key} from {old[key]} to {new[key]}" for key in old if old[key] != new[key]]


def refuse_conflicts(config: Config, existing: SettingsDict, run: RunDirectory) -> None:
    old, new = flattened(existing), flattened(config.model_dump(mode="json"))
    for key in _FIXED_FOR_A_RUN:
        if old[key] != new[key]:
            raise SettingError(
                f"{run.root} was trained with {key} = {old[key]}, and cannot continue with "
                f"{new[key]}; keep that setting, or choose another --run-dir"
            )


def _refuse_to_overwrite(run: RunDirectory, force: bool) -> None:
    """A new run may take over a folder only where nothing of value would be replaced."""
    kept = {
        "a model": run.model.exists(),
        "a replay": any(run.replay.glob("*.npy")),
        "a history": run.metrics.exists(),
        "snapshots": any(run.snapshot(0).parent.glob("*.onnx")),
    }
    if found := [name for name in kept if kept[name]]:
        raise SettingError(
            f"{run.root} holds {' and '.join(found)} but no checkpoint to continue from; choose "
            "another --run-dir, so that it is not overwritten, or delete this one"
        )
    for path in (run.config, run.report, run.held_out, *run.games()):
        check_output(path, force=force, fix="choose another --run-dir")
