import logging

import numpy as np
import onnx
import onnxruntime
import pytest

from gomoku_zero import load_model
from gomoku_zero.evaluation.fastest import fastest_evaluator
from gomoku_zero.evaluation.int8 import quantize, try_int8
from gomoku_zero.evaluation.onnx_evaluator import OnnxEvaluator
from gomoku_zero.evaluation.probes import probe_positions
from models.export import check_export
from models.kinds import new_network
from tests.networks import KINDS, STAR, model_bytes, small_network
from training.config import PRESETS, validated


@pytest.mark.parametrize("shape", KINDS)
def test_the_onnx_file_is_valid_and_agrees_with_torch(shape):
    network = small_network(shape=shape)
    model = model_bytes(network)
    onnx.checker.check_model(onnx.load_from_string(model), full_check=True)
    assert check_export(network, model, 15) < 1e-4


def test_a_file_has_two_outputs_and_still_tells_our_players_its_uncertainty_and_draws():
    network, planes = small_network(shape=STAR), probe_positions(9, 20)
    model, expected = model_bytes(network), np.array(network.evaluate(planes)[2:])
    assert len(onnxruntime.InferenceSession(model).run(None, {"planes": planes.astype("f")})) == 2
    assert abs(expected).mean(axis=1).min() > 0.05
    for evaluator in (OnnxEvaluator(model), fastest_evaluator(model, 9)):
        assert np.array(evaluator(planes)[2:]) == pytest.approx(expected, abs=0.01)


def test_the_check_notices_other_weights():
    with pytest.raises(ValueError, match="differs from torch"):
        check_export(small_network(1), model_bytes(small_network(2)), 15)


@pytest.mark.parametrize("shape", KINDS)
def test_int8_is_close_to_float32(shape):
    assert try_int8(model_bytes(small_network(shape=shape)), 9).difference.acceptable


def test_every_convolution_but_the_stems_of_even_an_untrained_network_runs_in_int8(tmp_path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    network = new_network(small_network().shape).eval()
    onnxruntime.InferenceSession(quantize(model_bytes(network), 9), options)
    operators = [node.op_type for node in onnx.load(tmp_path / "optimised.onnx").graph.node]
    assert (operators.count("QLinearConv"), operators.count("Conv")) == (6, 2)


@pytest.mark.parametrize("preset", PRESETS)
def test_no_preset_has_more_than_half_a_million_parameters(preset):
    network = new_network(validated(PRESETS[preset], preset).network)
    assert sum(each.numel() for each in network.parameters()) <= 500_000


def test_the_shipped_model_stays_accurate_in_int8():
    assert try_int8(load_model().data, 15).difference.severity < 1.5


def test_quantising_leaves_the_root_logger_without_a_handler(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    quantize(model_bytes(small_network()), 9)
    assert logging.root.handlers == []
