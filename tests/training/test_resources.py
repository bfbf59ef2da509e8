"""How a run divides its work between the cores and the card."""

import threading
from contextlib import closing

import pytest
import torch

from selfplay.workers.cpu import CpuWorker
from selfplay.workers.pool import WorkerPool
from tests.networks import job
from tests.training.test_runs import wait_for
from training.config import PRESETS, merged, validated
from training.learning.learner import Learner
from training.rates import CPU, Rates, on_the_cores
from training.resources import plan_resources


def gpu(**changes):
    """With the playouts that the figures below are worked out for."""
    return validated(merged(PRESETS["gpu"], {"selfplay": {"playouts": 96}}, changes), "")


def plan(monkeypatch, rates, device="cuda", cores=8, config=None):
    monkeypatch.setattr("training.resources.usable_cores", lambda: cores)
    return plan_resources(config or gpu(), torch.device(device), rates)


@pytest.mark.parametrize(
    ("rates", "card_plays", "workers", "reuse"),
    [
        # Eight cores evaluate 48,000 positions a second, which at 96 playouts are 500 samples.
        (Rates(6000, 20_000, 20_000), False, 8, 7),
        (Rates(6000, 20_000, 2500), False, 8, 5),
        (Rates(6000, 20_000, 1000), False, 8, 3.5),
        (Rates(1000, 38_400, 2400), True, 2, 6),  # half of the card's time gives 200 samples
    ],
)
def test_the_work_follows_the_rates(monkeypatch, rates, card_plays, workers, reuse):
    resources = plan(monkeypatch, rates)
    assert (resources.shares_evaluator, resources.workers) == (card_plays, workers)
    assert 3.5 + resources.extra_reuse == pytest.approx(reuse)


@pytest.mark.parametrize(
    ("card_learns", "core_learns", "asked", "chosen"),
    [
        (1000, 1500, "auto", "cpu"),
        (1000, 1500, "cuda", "cuda"),
        (1800, 1500, "auto", "cuda"),  # slower than two cores, but it keeps up and frees them
        (100, 0, "auto", "cuda"),  # a network with no compiled layers
    ],
)
def test_the_cores_learn_if_the_run_is_faster_so(
    monkeypatch, card_learns, core_learns, asked, chosen
):
    rates = Rates(6000, 0, card_learns, core_learns, serial_share=0.1)
    assert plan(monkeypatch, rates, config=gpu(device=asked)).learning_device.type == chosen


def test_the_forecast_worked_out_on_paper():
    # A core plays 100 positions a second, or learns from 300: on 16 cores, 1,200 at the best.
    def forecast(serial, workers=16):
        return on_the_cores(Rates(9600, 0, 0, 1050, serial), gpu(), 16, workers)

    assert forecast(0) == pytest.approx((1200, 1))
    assert forecast(1) == pytest.approx((300, 0.25))
    assert forecast(0.25) == pytest.approx(
        (975, 0.8125), abs=0.005
    )  # 10 play; 13 threads learn 975
    assert forecast(0, workers=6) == pytest.approx((600, 0.5))


def test_a_learner_that_is_behind_gets_the_cores_of_the_workers_that_wait(monkeypatch):
    monkeypatch.setattr("training.learning.learner.usable_cores", lambda: 4)
    resources, learner = plan(monkeypatch, None, "cpu", 4), Learner.of_run(gpu(size=5), CPU, print)
    may_end = threading.Event()

    class Held(CpuWorker):
        def play(self, weights):
            may_end.wait()
            return super().play(weights)

    def threads():
        learner.use_cores(resources.idle_cores(pool.playing))
        return learner.team.threads

    with closing(WorkerPool(lambda each: Held(each, 0.001), 4, job(), print)) as pool:
        pool.start()
        wait_for(lambda: pool.playing == 4)
        assert threads() == 1
        may_end.set()  # and no games are collected
        wait_for(lambda: threads() == 4)


def test_mps_is_never_used_from_a_second_thread(monkeypatch):
    config = gpu(selfplay={"inference": "torch"})
    assert not plan(monkeypatch, None, "mps", config=config).shares_evaluator


@pytest.mark.parametrize("preset", [name for name in PRESETS if name != "alphazero"])
def test_every_preset_ends_in_a_network_for_a_cpu(preset):
    assert validated(PRESETS[preset], preset).network.kind == "star"
