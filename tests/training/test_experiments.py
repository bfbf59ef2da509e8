"""`train` as an experimenter uses it: budgets of work, seeds, and a network of one's own."""

import pickle
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from gomoku_zero import Game, GomokuError, load_games, load_model, load_samples, make_player, train
from gomoku_zero.evaluation.probes import probe_positions
from models.weight_files import load_checkpoint
from tests.networks import STAR, small_network
from tests.training.conftest import SHORT
from training.commands.export import export_checkpoint
from training.progress.dead_units import dead_shares
from training.run.invocation import requested_settings

SETTINGS = {
    key: SHORT[key] for key in ("preset", "size", "network", "selfplay", "learner", "rating")
}
FLAT = """
import torch
from torch import nn
open(__file__ + ".ran", "w").close()

class Flat(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(4, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU())
        self.out = nn.Linear(4 * 49, 50)

    def forward(self, planes):
        out = self.out(self.body(planes).view(planes.size(0), -1))
        return out[:, 1:], torch.tanh(out[:, 0])
"""


def run_in(folder, **arguments):
    return train(run_dir=folder, settings=SETTINGS, deterministic=True, **arguments)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_in(tmp_path_factory.mktemp("run"), games=30, seed=1)


def test_a_seed_gives_the_same_weights_again_and_another_seed_others(run, tmp_path):
    first = load_checkpoint(run.directory).tensors
    again, other = (
        load_checkpoint(run_in(tmp_path / str(seed), games=30, seed=seed).directory).tensors
        for seed in (1, 2)
    )
    assert run.metrics[-1]["games"] == 30 and run.metrics[-1]["step"] > 10
    assert all(torch.equal(first[name], again[name]) for name in first)
    assert not torch.equal(first["average/head.weight"], other["average/head.weight"])


def test_work_is_counted_for_each_invocation(train_here, capsys):
    assert train_here(steps=10)[-1]["step"] == 10
    games = train_here(steps=1)[-1]["games"]
    assert train_here(steps=0, games=7, learner={"learning_rate": 0.5})[-1]["games"] == games + 7
    assert "learner.learning_rate from 0.008 to 0.5. For a separate" in capsys.readouterr().out


def test_ctrl_c_after_a_change_of_settings_leaves_the_run_as_it_was(
    train_here, tmp_path, monkeypatch
):
    def stop_after_some_steps(_, status):
        if status.spent_share > 0.02:
            signal.raise_signal(signal.SIGINT)

    def files():
        kept = (each for each in (tmp_path / "run").rglob("*") if "tensorboard" not in each.parts)
        return {each: each.read_bytes() for each in kept if each.is_file()}

    for _ in range(3):
        train_here()
    before = files()
    monkeypatch.setattr("training.progress.display.Display.status", stop_after_some_steps)
    train_here(finishes=False, steps=1000, replay={"capacity": 100})
    assert files() == before


def test_a_run_shows_what_it_learns(run):
    last = run.metrics[-1]
    assert 9 <= last["game_length"] <= 49 and 0 <= last["draw_share"] <= 1
    assert 0 < last["policy_entropy"] <= np.log(49)
    assert last["dead_units"] == max(last["dead_units_by_layer"])
    records = [load_games(path)[0] for path in (run.directory / "games").iterdir()]
    assert records and all(each.result or "cut short" in each.comment for each in records)
    assert "A game of" in (run.directory / "report.html").read_text(encoding="utf-8")


def test_dead_units_are_counted_for_each_layer():
    network, planes = small_network(shape=STAR), probe_positions(9, 16)
    network.value_hidden.bias.data[:48], network.value_hidden.bias.data[48:] = -1000, 1000
    shares = dead_shares(network, planes)
    assert (len(shares), shares[-1]) == (4 + 1 + 2 * 2 + 2, 0.75)


def test_samples_survive_the_trip_to_a_loaders_worker(run):
    samples = pickle.loads(pickle.dumps(load_samples(run.directory)))
    assert len(samples) == len(list(samples)) == run.metrics[-1]["replay"]
    planes, policy, value = samples[-1]
    assert (planes.shape, planes.dtype, policy.shape) == ((4, 7, 7), np.float32, (49,))
    assert float(policy.sum()) == pytest.approx(1, abs=1e-3) and abs(value) <= 1


def test_a_network_of_ones_own_runs_only_when_it_is_named(tmp_path):
    (file := tmp_path / "models.py").write_text(FLAT)
    folder, name, mark = tmp_path / "run", f"{file}:Flat", tmp_path / "models.py.ran"
    run_in(folder, steps=3, network=name)
    mark.unlink()
    for unnamed in (
        lambda: run_in(folder, steps=3),
        lambda: run_in(tmp_path / "next", steps=3, init=folder),
        lambda: export_checkpoint(folder, tmp_path / "out.onnx", False),
    ):
        with pytest.raises(GomokuError, match=r"--network FILE\.py:Class"):
            unnamed()
    player = make_player(f"net:model={folder},playouts=8")
    assert player.analyse(Game(7)).move == (3, 3) and len(load_samples(folder))
    with pytest.raises(GomokuError, match="only on 7 x 7"):
        player.analyse(Game(9))
    assert not mark.exists()

    assert run_in(folder, steps=2, network=name).metrics[-1]["step"] == 5
    export_checkpoint(folder, tmp_path / "out.onnx", False, name)
    assert load_model(tmp_path / "out.onnx").info.step == 5


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("out[:, 0])", "out[:, :1])", r"shapes \[\[3, 49\], \[3, 1\]\]"),
        ("torch.tanh(out[:, 0])", "out[:, 0] + 9", "from -1 to 1"),
        ("4 * 49", "4 * 81", "fails at line 13 of .*mine.py.*RuntimeError"),
        ("(self):", "(self, width):", "TypeError.*no arguments"),
        ("class Flat", "class Other", "defines no 'Flat'"),
        ("import torch\n", "import torch as\n", "SyntaxError"),
        ("planes.size(0)", "len(planes)", "take sizes from `shape`"),
    ],
)
def test_a_faulty_network_gets_one_line(old, new, cause, tmp_path):
    (tmp_path / "mine.py").write_text(FLAT.replace(old, new))
    with pytest.raises(GomokuError, match=cause):
        run_in(tmp_path / "run", steps=1, network=f"{tmp_path / 'mine.py'}:Flat")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"deterministic": True}, "add --games or --steps"),
        ({"minutes": 0}, "above 0"),
        ({"games": -1}, "games is -1"),
        ({"settings": {"selfplay": {"playout": 3}}}, "did you mean selfplay.playouts"),
        ({"network": nn.Linear(1, 1)}, "name a class"),
        ({"network": "nowhere.py:Net"}, "no such file"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause, tmp_path):
    with pytest.raises(GomokuError, match=cause):
        train(run_dir=tmp_path, **arguments)


def test_names_in_a_config_file_may_be_in_any_case(tmp_path):
    (tmp_path / "my.toml").write_text('rule = "RENJU"\npreset = "Quick"\nselfplay.root = "PUCT"')
    expected = {"rule": "renju", "preset": "quick", "selfplay": {"root": "puct"}}
    assert requested_settings(tmp_path / "my.toml", {}) == expected


def test_the_shipped_model_exports_by_name(tmp_path):
    export_checkpoint(Path("shipped"), tmp_path / "out.onnx", False)
    assert load_model(tmp_path / "out.onnx").info == load_model().info


def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path, monkeypatch):
    (tmp_path / "training.py").touch()
    (tmp_path / "script.py").write_text(
        "import sys, gomoku_zero\nassert 'torch' not in sys.modules\ngomoku_zero.train"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert f"{tmp_path / 'training.py'} hides" in done.stderr.splitlines()[-1]
