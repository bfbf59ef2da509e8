import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from models.team import Team
from models.weight_files import all_finite
from selfplay.device.evaluator import TorchEvaluator
from tests.networks import KINDS, SMALL, STAR, pattern_samples, small_network
from training.config import LearnerSettings, ReplaySettings
from training.learning.learner import Learner, LearningError
from training.learning.losses import _uncertainty_loss, loss_of
from training.learning.muon import Muon
from training.learning.optimiser import _Waker
from training.replay import Replay


@pytest.fixture
def replay():
    replay = Replay(ReplaySettings(), 9, seed=0)
    replay.add(pattern_samples())
    return replay


def learner_on(device="cpu", say=print, shape=SMALL):
    learner = Learner(
        small_network(shape=shape), 9, LearnerSettings(batch_size=32), torch.device(device), say
    )
    if device != "meta":
        learner.snapshot()
    return learner


def train(learner, replay, steps):
    for _ in range(steps):
        learner.step(replay.draw(learner.batch_size), 1.0)
    return learner.snapshot()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
@pytest.mark.parametrize("shape", KINDS)
def test_learning_moves_every_weight_and_lowers_the_loss(replay, device, shape):
    learner = learner_on(device, shape=shape)
    before, first = train(learner, replay, 5)
    train(learner, replay, 60)
    after, last = train(learner, replay, 10)
    assert last["policy_loss"] < first["policy_loss"] - 0.5
    for name, _ in learner.network.named_parameters():
        for group in ("network", "average"):
            assert not torch.equal(before[f"{group}/{name}"], after[f"{group}/{name}"]), name


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_a_star_in_plain_torch_gets_the_gradients_of_float32(replay, device, monkeypatch):
    """Even on a processor where bfloat16 is the faster."""
    monkeypatch.setattr("training.learning.precision._seconds_for", lambda dtype: dtype.itemsize)
    monkeypatch.setattr("training.learning.learner.fastest_learner", lambda network, *_: network)
    examples, found = replay.draw(256), []
    for where, float32 in (("cpu", True), (device, False)):
        network = small_network(shape=STAR)
        learner = Learner(network, 9, LearnerSettings(), torch.device(where), print, float32)
        found.append(torch.autograd.grad(learner.loss(examples)[0], [*network.parameters()]))
    for exact, ours in zip(*found, strict=True):
        assert (ours.cpu() - exact).norm() <= 0.15 * exact.norm()


@pytest.mark.parametrize("threads", [2, 5, 16])
def test_threads_find_the_gradients_of_one(replay, threads, monkeypatch):
    monkeypatch.setattr("models.star.accelerator._FEWEST_ROWS", 7)
    monkeypatch.setattr("models.star.accelerator._FEWEST_POSITIONS", 1)
    learner, examples, found = learner_on(shape=STAR), replay.draw(133), []
    learner.network.eval()
    for learner.team.threads in (1, threads):
        found.append(
            torch.autograd.grad(learner.loss(examples)[0], [*learner.network.parameters()])
        )
    torch.testing.assert_close(*found, atol=1e-5, rtol=1e-4)


def test_a_team_covers_the_work_once_in_order_and_at_the_same_time():
    team, meeting = Team(), threading.Barrier(3, timeout=60)
    team.threads = 8

    def work(part):
        meeting.wait()
        return list(range(10))[part]

    assert team.share(work, 10, least=3) == [[0, 1, 2], [3, 4, 5], [6, 7, 8, 9]]


def firing_of_dead_units(seed):
    """[stretch of ten steps, unit], for eight units that start dead."""
    replay, learner, fired = Replay(ReplaySettings(), 9, seed=seed), learner_on(shape=STAR), []
    replay.add(pattern_samples())
    head = learner.network.head
    head.weight.data[:8], head.bias.data[:8] = 0, -0.1
    head.register_forward_hook(lambda _, __, out: fired.append((out[1:, :8] > 0).any(dim=0)))
    train(learner, replay, 60)
    assert not fired[0].any()
    return torch.stack(fired[:60]).view(6, 10, 8).any(dim=1)


def test_units_that_never_fire_come_back_if_their_bias_is_raised(monkeypatch):
    firing = torch.stack([firing_of_dead_units(seed) for seed in range(4)])
    assert firing[:, 1].all()
    assert firing[:, 2:].float().mean() > 0.85  # a few die again, for a while
    assert firing[:, -1].float().mean() > 0.75
    monkeypatch.setattr("training.learning.optimiser._Waker.wake", lambda *_: None)
    assert not firing_of_dead_units(0).any()


def test_the_uncertainty_loss_is_least_at_the_log_of_the_mean_squared_error():
    # Errors of 0.2 and 0.6: the mean of (error / 2)^2 is 0.05, and ln(0.05 / 0.95) + 3.4 = 0.45556.
    guess, values = torch.tensor(0.45556, requires_grad=True), torch.zeros(2, requires_grad=True)
    heads = {"value": values, "value_uncertainty": guess.expand(2)}
    _uncertainty_loss(heads, torch.tensor([0.2, -0.6])).backward()
    assert float(guess.grad) == pytest.approx(0, abs=1e-6) and values.grad is None


def test_the_bias_of_a_unit_that_fires_but_is_ignored_does_not_run_away():
    biases, other = torch.tensor([-1.0, -1, 3, 3, -1]), torch.zeros(2)
    biases.grad, other.grad = torch.tensor([0, 1e-3, 0, 1e-3, 5]), torch.tensor([0, 1e-2])
    _Waker([biases, other]).wake()
    assert biases.grad.tolist() == pytest.approx([-0.1, -0.1, -0.1, 1e-3, 5], abs=1e-4)
    assert other.grad.tolist() == pytest.approx([-5e-4, 1e-2])  # each layer has its own measure


def test_no_bias_of_a_layer_without_a_relu_is_raised(replay):
    learner = learner_on(shape=STAR)
    network = learner.network
    network.gate.bias.data.zero_()
    for block in network.blocks:
        block.taps.data[0] = 0
    examples = replay.draw(32)
    (gradient,) = torch.autograd.grad(learner.loss(examples)[0], network.gate.bias)
    learner.step(examples, 1.0)
    assert gradient[0] == 0 and gradient.count_nonzero() > 4
    assert torch.equal(network.gate.bias.sign(), -gradient.sign())


@pytest.mark.parametrize("shape", KINDS)
def test_the_value_loss_falls_well_below_that_of_any_constant_guess(shape):
    replay, samples = Replay(ReplaySettings(), 9, seed=0), pattern_samples(60)
    replay.add(samples[np.abs(samples["value"]) > 0.5])  # so small a board has many dull draws
    learner, examples = learner_on(shape=shape), replay.draw(256)
    before = learner.loss(examples)[1]
    train(learner, replay, 120)
    after = learner.loss(examples)[1]
    assert after["value_cross_entropy"] < before["value_cross_entropy"] - 0.1
    assert after["value_loss"] < 0.6 * examples.values.var() < before["value_loss"]


def test_the_losses_worked_out_on_paper():
    # The network says 1/4, 3/4 for the moves, and tanh(log 2) = 0.6: a win four times in five.
    heads = {"policy": torch.tensor([[1.0, 3.0]]).log(), "value": torch.tensor([2.0]).log()}
    policy, value = torch.tensor([[0.5, 0.5]]), torch.tensor([0.5])  # three times in four
    total, figures = loss_of(heads, None, policy, value, None, LearnerSettings(value_weight=2))
    assert {name: float(figure) for name, figure in figures.items()} == pytest.approx(
        {
            "policy_loss": 0.8370,  # -(log 1/4 + log 3/4) / 2
            "value_cross_entropy": 0.5697,  # -(3/4 log 4/5 + 1/4 log 1/5)
            "value_loss": 0.01,  # (0.6 - 0.5) squared
            "policy_entropy": 0.5623,  # -(1/4 log 1/4 + 3/4 log 3/4)
        },
        abs=1e-4,
    )
    assert float(total) == pytest.approx(0.8370 + 2 * 0.5697, abs=1e-3)


@pytest.mark.cuda
def test_float16_with_loss_scaling_learns(replay, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: False)
    learner = learner_on("cuda")
    first = train(learner, replay, 5)[1]
    assert train(learner, replay, 100)[1]["policy_loss"] < first["policy_loss"]


@pytest.mark.cuda
def test_the_evaluator_records_its_graph_while_the_learner_starts(replay):
    learner = learner_on("cuda")
    evaluator = TorchEvaluator(small_network(), torch.device("cuda"), 9, 32, print)
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(evaluator, replay.draw(5).planes)
        while not answer.done():
            train(learner, replay, 1)
    assert np.isfinite(answer.result()[0]).all()


@pytest.mark.parametrize("shape", KINDS)
def test_a_whole_step_stays_on_the_device(replay, shape):
    learner = learner_on("meta", shape=shape)
    assert learner.step(replay.draw(8), 1.0)
    assert {each.grad.device.type for each in learner.network.parameters()} == {"meta"}


def test_muon_takes_the_steps_of_torchs_own():
    torch.manual_seed(0)
    shapes = [(16, 16), (16, 16), (48, 8), (8, 48)]
    ours, theirs = ([torch.nn.Parameter(torch.ones(shape)) for shape in shapes] for _ in range(2))
    optimisers = [
        Muon(ours, weight_decay=0.1),
        torch.optim.Muon(theirs, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.1
            optimiser.step()
    for one, other in zip(ours, theirs, strict=True):  # torch's rounds to bfloat16
        assert (one - other).norm() < 0.05 * (other - 1).norm()


@pytest.mark.parametrize("shape", KINDS)
def test_a_restored_learner_takes_the_very_same_next_step(replay, shape):
    first, second = learner_on(shape=shape), learner_on(shape=shape)
    second.restore(train(first, replay, 5)[0], first.steps)
    examples = replay.draw(32)
    for learner in (first, second):
        learner.step(examples, 1.0)
    ours, theirs = first.snapshot()[0], second.snapshot()[0]
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_a_loss_that_is_not_finite_is_rolled_back_until_that_is_hopeless(replay):
    said = []
    learner = learner_on(say=said.append)
    good, poisoned = train(learner, replay, 3)[0], replay.draw(32)
    poisoned.values[0] = np.nan
    learner.step(poisoned, 1.0)
    state, losses = learner.snapshot()
    assert (losses, learner.steps, len(said)) == ({}, 3, 1)
    assert all(torch.equal(state[name], good[name]) for name in good)
    assert all_finite(train(learner, replay, 3)[0])
    with pytest.raises(LearningError, match="not finite"):
        for _ in range(10):
            learner.step(poisoned, 1.0)
            learner.snapshot()


def test_running_out_of_memory_halves_the_batch_and_says_so(replay):
    def on_a_small_card(_, inputs):
        if len(inputs[0]) > 16:
            raise RuntimeError("MPS backend out of memory")

    said = []
    learner = learner_on(say=said.append)
    learner.network.register_forward_pre_hook(on_a_small_card)
    train(learner, replay, 3)
    assert (learner.batch_size, learner.steps) == (16, 2)
    assert "batches of 16" in said[0]
