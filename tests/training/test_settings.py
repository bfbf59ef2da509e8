import tomllib
from pathlib import Path

import pytest

from tests.training.conftest import open_loop
from training.config import PRESETS, as_toml, validated
from training.run.invocation import requested_settings, resolve


@pytest.fixture
def run(tmp_path):
    config, run = resolve(
        {"preset": "quick", "rule": "renju", "minutes": 3, "seed": 5}, tmp_path, False
    )
    loop = open_loop(config, run)
    loop.run.begin(loop.learner, loop.gate)
    return run


@pytest.mark.parametrize("preset", PRESETS)
def test_config_toml_reads_back_as_it_was(preset):
    config = validated(PRESETS[preset], preset)
    assert validated(tomllib.loads(as_toml(config)), "config.toml") == config


@pytest.mark.parametrize(
    ("has_gpu", "preset", "minutes"), [(False, "cpu", 120), (True, "gpu", 480)]
)
def test_the_machine_picks_the_preset_and_the_preset_the_directory(
    tmp_path, monkeypatch, has_gpu, preset, minutes
):
    monkeypatch.chdir(tmp_path)
    config, run = resolve({}, None, has_gpu)
    assert (config.minutes, run.root) == (minutes, Path("runs", f"{preset}-freestyle-15"))


def test_many_cores_take_larger_steps_unless_told_otherwise(tmp_path, monkeypatch):
    def batch(cores, **requested):
        monkeypatch.setattr("training.run.invocation.usable_cores", lambda: cores)
        return resolve(requested, tmp_path, False)[0].learner.batch_size

    assert [batch(cores) for cores in (2, 8, 64)] == [256, 512, 1024]
    assert batch(16, learner={"batch_size": 64}) == 64


@pytest.mark.parametrize("preset", ["cpu", "gpu"])
def test_the_networks_size_follows_the_planned_core_hours(tmp_path, monkeypatch, preset):
    def size(cores, **requested):
        monkeypatch.setattr("training.run.invocation.usable_cores", lambda: cores)
        network = resolve({"preset": preset, **requested}, tmp_path, False)[0].network
        return network.blocks, network.channels

    assert [size(cores, minutes=120) for cores in (2, 4, 12)] == [(4, 32), (4, 48), (6, 48)]
    assert size(2, total_minutes=960, minutes=10) == (6, 48)
    assert size(2, total_minutes=960, network={"blocks": 3}) == (3, 48)


def test_alphazero_takes_more_playouts_on_a_larger_board(tmp_path):
    configs = [resolve({"preset": "alphazero", "size": n}, tmp_path, False)[0] for n in (5, 6, 8)]
    assert [each.selfplay.playouts for each in configs] == [64, 64, 120]


def test_a_resume_of_another_length_keeps_the_runs_size(tmp_path):
    config, run = resolve({"preset": "cpu", "minutes": 1}, tmp_path, False)
    loop = open_loop(config, run)
    loop.run.begin(loop.learner, loop.gate)
    again = resolve({"preset": "cpu", "total_minutes": 9000}, tmp_path, False)[0]
    assert (again.network, again.selfplay) == (config.network, config.selfplay)


def test_a_resume_under_another_preset_takes_its_recipe_for_the_same_plan(tmp_path):
    config, run = resolve({"preset": "cpu", "minutes": 1}, tmp_path, False)
    loop = open_loop(config, run)
    loop.run.begin(loop.learner, loop.gate)
    again = resolve({"preset": "gpu", "minutes": 1}, tmp_path, False)[0]
    assert (again.network, again.learner.most_reuse) == (config.network, 7)


def test_a_resume_keeps_the_runs_settings_but_not_its_minutes(run):
    config, _ = resolve({"workers": 3}, run.root, has_gpu=True)
    assert (config.preset, config.rule, config.seed) == ("quick", "renju", 5)
    assert (config.minutes, config.workers) == (10, 3)


@pytest.mark.parametrize(
    ("requested", "cause"),
    [
        ({"rule": "freestyle"}, "rule = renju"),
        ({"size": 9}, "size = 15"),
        ({"preset": "gpu"}, "network"),
        ({"network": {"channels": 8}}, "network.channels = 32"),
    ],
)
def test_a_resume_with_conflicting_settings_is_refused(run, requested, cause):
    with pytest.raises(ValueError, match=cause):
        resolve(requested, run.root, False)


def test_a_new_run_does_not_overwrite_a_model(tmp_path):
    (tmp_path / "model.onnx").touch()
    with pytest.raises(ValueError, match="not overwritten"):
        resolve({}, tmp_path, False)


@pytest.mark.parametrize("name", ["config.toml", "report.html", "games/game-000000002.sgf"])
def test_a_new_run_replaces_a_file_of_the_users_only_by_force(tmp_path, name):
    (tmp_path / "games").mkdir()
    (tmp_path / name).write_text("size = 9")
    with pytest.raises(ValueError, match=f"{Path(name).name} already exists.*--force"):
        resolve({}, tmp_path, False)
    assert resolve({}, tmp_path, False, force=True)[0].size == 15


def test_a_released_config_loads_without_its_teacher_and_with_todays_wait(caplog):
    released = Path(__file__).parent / "fixtures" / "star-run-v4" / "config.toml"
    assert "[teacher]" in released.read_text() and "wait_positions = 15000" in released.read_text()
    requested = requested_settings(released, {})
    assert "teacher" not in requested and requested["learner"]["wait_positions"] == 250_000
    caplog.clear()
    validated({"teacher": {"share": 0.5}}, "mine.toml")
    assert "mine.toml asks for a teacher" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[learner]\nlearning_rat = 0.1", "did you mean learner.learning_rate"),
        ("playouts = 9", "did you mean selfplay.playouts"),
        ("minutes = nan", "finite"),
        ("size = 4", "size is 4"),
        ("size = true", "size is True"),
        ("network = 3", "network is 3"),
        ("format_version = 3", "upgrade"),
        ("size = ", "not valid TOML"),
    ],
)
def test_a_bad_config_file_names_its_cause(tmp_path, text, cause):
    (tmp_path / "my.toml").write_text(text)
    with pytest.raises(ValueError, match=f"my.toml.*{cause}"):
        requested_settings(tmp_path / "my.toml", {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_file_saved_on_windows_reads_the_same_and_flags_win(tmp_path, encoding):
    (tmp_path / "my.toml").write_bytes("# café\r\nsize = 9\r\nseed = 1\r\n".encode(encoding))
    requested = requested_settings(tmp_path / "my.toml", {"seed": 2, "size": None})
    assert requested == {"size": 9, "seed": 2}
