import pytest
import torch

from gomoku_zero.evaluation.comparison import difference
from gomoku_zero.evaluation.onnx_evaluator import OnnxEvaluator
from gomoku_zero.evaluation.probes import probe_positions
from selfplay.device import choice
from selfplay.device.evaluator import Block, TorchEvaluator
from tests.networks import KINDS, SMALL, model_bytes, small_network
from training.learning.precision import learning_dtype

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)]


def evaluator_on(device, say=print, shape=SMALL):
    return TorchEvaluator(small_network(shape=shape), torch.device(device), 9, 32, say)


def assert_agrees(evaluator, network, count):
    planes = probe_positions(9, count)
    found, right = evaluator(planes), OnnxEvaluator(model_bytes(network))(planes)
    error = difference(found, right)
    assert max(error.value_error, error.policy_error) < 3e-3
    assert found.uncertainties == pytest.approx(right.uncertainties, abs=3e-3)
    assert found.draws == pytest.approx(right.draws, abs=3e-3)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("shape", KINDS)
def test_any_number_of_positions_goes_through_the_fixed_block(device, shape):
    evaluator = evaluator_on(device, shape=shape)
    for count in (1, 32, 70, 5):
        assert_agrees(evaluator, small_network(shape=shape), count)


@pytest.mark.parametrize("device", DEVICES)
def test_new_weights_reach_a_block_that_is_already_in_use(device):
    evaluator = evaluator_on(device)
    evaluator(probe_positions(9, 5))
    evaluator.load(small_network(1).arrays())
    assert_agrees(evaluator, small_network(1), 5)


@pytest.mark.parametrize("shape", KINDS)
def test_half_precision_is_accurate_enough(monkeypatch, shape):
    monkeypatch.setattr("selfplay.device.evaluator.inference_dtype", lambda _: torch.float16)
    assert_agrees(evaluator_on("cpu", shape=shape), small_network(shape=shape), 5)


@pytest.mark.parametrize("shape", KINDS)
def test_the_forward_pass_stays_on_the_device_in_half_precision(shape):
    evaluator = evaluator_on("meta", shape=shape)
    block = evaluator.new_block()
    answers = block.forward()
    assert (answers.device.type, answers.dtype) == ("meta", torch.float16)
    assert (block.answers.shape, block.answers.dtype) == (answers.shape, answers.dtype)
    assert (block.planes.device.type, block.planes.dtype) == ("cpu", torch.int8)


def test_running_out_of_memory_shrinks_the_batch_and_says_so(monkeypatch):
    forward, said = Block.forward, []

    def on_a_small_card(block):
        if len(block.planes) > 8:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(block)

    monkeypatch.setattr(Block, "forward", on_a_small_card)
    assert_agrees(evaluator_on("cpu", said.append), small_network(), 32)
    assert [message[-3:] for message in said] == ["16.", " 8."]


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float16)])
def test_a_card_without_bfloat16_learns_in_float16(monkeypatch, native, dtype):
    def supported(including_emulation=True):
        return native or including_emulation

    monkeypatch.setattr(torch.cuda, "is_bf16_supported", supported)
    assert learning_dtype(torch.device("cuda"), small_network()) is dtype


def test_a_cpu_only_torch_beside_an_nvidia_card_is_noticed(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(choice, "_nvidia_card", lambda: "RTX 3060")
    with pytest.raises(ValueError, match=r"CPU-only.*RTX 3060.*pip install"):
        choice.choose_device("cuda")
    monkeypatch.setattr(choice, "_nvidia_card", lambda: None)
    assert choice.idle_card_advice() is None


def test_a_card_that_torch_has_no_code_for_is_left_idle_with_advice(monkeypatch):
    def first_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch, "ones", first_kernel)
    monkeypatch.setattr(choice, "_card_fault", choice._card_fault.__wrapped__)
    answers = {"is_available": True, "get_device_capability": (6, 1), "get_device_name": "GTX 1060"}
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda answer=answer: answer)
    assert choice.choose_device("auto").type == "cpu"
    assert choice.idle_card_advice().endswith("cu126")
    with pytest.raises(ValueError, match="no code for your GTX 1060"):
        choice.choose_device("cuda")


def test_mps_is_used_only_when_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [choice.choose_device(name).type for name in ("auto", "mps")] == ["cpu", "mps"]


def test_an_overflow_in_half_precision_is_said_and_float32_takes_over(monkeypatch):
    monkeypatch.setattr("selfplay.device.evaluator.inference_dtype", lambda _: torch.float16)
    network, said, planes = small_network(), [], probe_positions(9, 5)
    network.policy.bias.data += 70_000  # beyond half precision
    evaluator = TorchEvaluator(network, torch.device("cpu"), 9, 8, said.append)
    for _ in range(2):
        torch.testing.assert_close(evaluator(planes), network.evaluate(planes))
    assert ["float32" in line for line in said] == [True]
