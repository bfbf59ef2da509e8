from itertools import product
from pathlib import Path

import pytest
import torch

from gomoku_zero import load_model
from gomoku_zero.evaluation.int8 import try_int8
from gomoku_zero.evaluation.model import SHIPPED_MODEL
from gomoku_zero.evaluation.probes import probe_positions
from gomoku_zero.files import read_toml
from gomoku_zero.game.rules import Rule
from gomoku_zero.players.network import shipped_model
from models.export import check_export
from models.growth import grown
from models.shape import NetworkShape
from models.star.migration import migrate
from models.weight_files import build_network, load_checkpoint, tensor_group
from tests.networks import KINDS, STAR, TRAINED, model_bytes, small_network
from training.config import PRESETS, validated
from training.publisher import Publisher
from training.rating.standing import Opponent
from training.run.invocation import resolve
from training.starting_point import checkpoint_path, with_starting_point

SHIPPED_CHECKPOINT = checkpoint_path(Path("shipped"))


def start(path="shipped", **requested):
    """The network that a run with these settings begins with."""
    config, point = with_starting_point(validated(requested, "test"), requested, Path(path))
    return build_network(config.network, tensor_group(point.tensors(config), "average"))


@pytest.mark.parametrize(("more_blocks", "channels"), [(1, 16), (0, 32), (1, 48)])
@pytest.mark.parametrize("shape", KINDS)
def test_a_grown_network_answers_as_before(shape, more_blocks, channels):
    small, planes = small_network(shape=shape), torch.from_numpy(probe_positions(9, 8)).float()
    blocks = shape.blocks + (0 if shape.kind == "star" else more_blocks)
    large = grown(small, NetworkShape(kind=shape.kind, blocks=blocks, channels=channels))
    torch.testing.assert_close(large(planes), small(planes), atol=1e-4, rtol=0)
    assert try_int8(model_bytes(large), 9).difference.acceptable


@pytest.mark.parametrize(
    ("path", "blocks", "tolerance"),
    [
        (TRAINED, 5, 0.07),
        (TRAINED, 6, 0.07),
        (TRAINED, 11, 0.2),
        (SHIPPED_CHECKPOINT, 7, 0.07),
        (SHIPPED_CHECKPOINT, 11, 0.2),
    ],
)
def test_a_deeper_star_network_answers_much_as_before_and_uses_every_block(path, blocks, tolerance):
    small = load_checkpoint(path).playing_network()
    large = start(path, network={"blocks": blocks})
    changes = []
    for block in large.blocks:
        block.register_forward_hook(lambda _, given, out: changes.append((out - given[0]).std(0)))
    planes = torch.from_numpy(probe_positions(15, 64)).float()
    with torch.no_grad():
        (logits, value, *_), (old_logits, old_value, *_) = (
            n(planes).values() for n in (large, small)
        )
    assert len(changes) == blocks
    assert min(change.mean() for change in changes) > 0.05
    assert (value.tanh() - old_value.tanh()).abs().mean() < tolerance
    assert (logits.softmax(1) - old_logits.softmax(1)).abs().sum(1).mean() / 2 < tolerance


@pytest.mark.parametrize(
    ("path", "rule"), [*product(["shipped"], Rule), (SHIPPED_MODEL, "freestyle")]
)
def test_the_shipped_checkpoint_is_the_shipped_model(path, rule):
    network, model = start(path, rule=rule, network={"channels": 80}), shipped_model(Rule(rule))
    assert network.shape.channels == 80
    assert load_checkpoint(checkpoint_path(model.path)).info == model.info
    assert check_export(network, model.data, 15) < 1e-3


@pytest.mark.parametrize("size", [15, 22])
def test_training_on_from_the_shipped_model_keeps_the_compiled_evaluator(size):
    network = start()
    assert Publisher(network, size).weights(network, 0).graph is None


@pytest.mark.parametrize("network", [{"channels": 8}, {"blocks": 1}, {"kind": "residual"}])
def test_a_network_cannot_shrink_or_change_its_kind(network):
    with pytest.raises(ValueError, match="can grow but not shrink or change its kind"):
        start(network=network)


def test_a_large_released_star_and_one_that_grows_large_get_the_shares_of_a_new_one():
    shape = NetworkShape(kind="star", blocks=8, channels=64)
    new, planes = small_network(shape=shape), probe_positions(9, 4)
    released = {name: each for name, each in new.state_dict().items() if "share" not in name}
    tensors = {f"average/{name}": each for name, each in released.items()}
    migrate(tensors, version=4)
    migrated = build_network(shape, tensor_group(tensors, "average"))
    for network in (new, migrated, start(TRAINED, network={"blocks": 8, "channels": 64})):
        assert [float(block.share) for block in network.blocks] == [1 / 16] * 8
    for block in new.blocks:
        block.share.fill_(1)
    torch.testing.assert_close(migrated.evaluate(planes), new.evaluate(planes))


def test_a_presets_size_is_not_forced_on_another_kind_of_network():
    residual, config = TRAINED.with_name("run-v1"), validated(PRESETS["gpu"], "gpu")
    config, _ = with_starting_point(config, {"preset": "gpu"}, residual)
    assert config.network == load_checkpoint(residual).shape


@pytest.mark.parametrize(
    ("path", "requested", "expected"),
    [
        (SHIPPED_CHECKPOINT, {"preset": "cpu", "rule": "renju"}, (64, True, 512)),
        (SHIPPED_CHECKPOINT, {"preset": "cpu", "selfplay": {"playouts": 20}}, (20, True, 512)),
        (SHIPPED_CHECKPOINT, {"preset": "gpu", "learner": {"batch_size": 64}}, (64, True, 64)),
        (SHIPPED_CHECKPOINT, {"preset": "quick"}, (32, False, 128)),
        (TRAINED, {"preset": "cpu"}, (48, False, 256)),
    ],
)
def test_a_short_run_from_a_wide_star_keeps_the_long_recipe(
    tmp_path, monkeypatch, path, requested, expected
):
    monkeypatch.setattr("training.run.invocation.usable_cores", lambda: 2)
    config, _ = resolve(requested | {"minutes": 10}, tmp_path, has_gpu=False)
    config, _ = with_starting_point(config, requested, path)
    selfplay = config.selfplay
    assert (selfplay.playouts, selfplay.real_draws, config.learner.batch_size) == expected


def test_a_run_of_another_rule_gives_its_weights_but_not_its_games(train_here, tmp_path, capsys):
    source = TRAINED.with_name("star-run-v1")
    last = train_here(source, rule="renju", games=4, network={"blocks": 1, "channels": 16})[-1]
    model = load_model(tmp_path / "run")
    assert model.info.rule is Rule.RENJU and last["replay"] == last["positions"]
    network = load_checkpoint(source).playing_network()
    network.load_state_dict(network.rule_buffers(Rule.RENJU), strict=False)
    assert check_export(network, model.data, 7) < 1e-3


def test_trained_weights_wait_for_games_and_stay_in_model_onnx(train_here, tmp_path, capsys):
    last, shipped = train_here(Path("shipped"), games=20)[-1], load_model()
    assert last["games"] > 0 and last["step"] == shipped.info.step
    assert load_model(tmp_path / "run").info == shipped.info
    said = capsys.readouterr()
    assert "To beat:" in said.err and "still that very network" in said.out


def test_a_run_that_is_killed_as_it_begins_still_defends_the_starting_network(
    train_here, tmp_path, monkeypatch
):
    source = load_checkpoint(TRAINED)
    settings = {"network": source.shape.model_dump(), "learner": {"wait_positions": 0}}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("training.commands.train.greet", lambda *_: 1 / 0)
        train_here(TRAINED, **settings)
    last = train_here(**settings)[-1]
    assert last["step"] > source.info.step == last["model_step"]
    assert load_model(tmp_path / "run").info.step == source.info.step
    assert f"at step {source.info.step:,}" in read_toml(tmp_path / "run" / "config.toml")["init"]


def test_a_run_that_ruins_its_network_ends_with_the_one_that_it_began_with(train_here, tmp_path):
    learner = {"wait_positions": 0, "learning_rate": 1, "weight_decay": 10, "average_steps": 1}
    history = train_here(TRAINED, learner=learner, network={"blocks": 4, "channels": 48})
    before, after = load_checkpoint(TRAINED), load_checkpoint(tmp_path / "run")
    assert after.info.step > before.info.step == history[-1]["model_step"]
    assert check_export(before.playing_network(), load_model(tmp_path / "run").data, 7) < 1e-3
    assert history[-1]["gate_games"] == 2


def test_ratings_go_on_from_a_rating_that_rests_on_enough_games(monkeypatch):
    config, point = with_starting_point(
        validated({"size": 7}, ""), {}, TRAINED.with_name("star-run-v1")
    )
    rating = point.checkpoint.progress["standing"]["playing"]
    rating |= {"elo": 777, "elo_low": 727, "elo_high": 827, "games": 200}
    rates = iter([3000, 1000])
    monkeypatch.setattr("training.starting_point.positions_per_second", lambda *_: next(rates))
    config = config.model_copy(update={"network": STAR})
    standing = point.to_beat(config)[1]
    assert standing.opponent == Opponent(elo=777, margin=50, step=1)
    # The run's network is three times as slow, so this one gets three times the playouts.
    assert standing.holder == Opponent(step=1, playouts=48)
