"""The star network four ways: on a grid, on a list of points, in ONNX Runtime and compiled."""

import numpy as np
import onnx
import pytest
import torch

from gomoku_zero import Game, encode
from gomoku_zero.evaluation.fastest import compiled_form, fastest_evaluator
from gomoku_zero.evaluation.int8 import quantize
from gomoku_zero.evaluation.onnx_evaluator import OnnxEvaluator
from gomoku_zero.evaluation.star.evaluator import StarEvaluator
from gomoku_zero.evaluation.star.weights import star_weights
from gomoku_zero.game.symmetry import SYMMETRIES, transform_point
from models.grid import Grid
from models.shape import NetworkShape
from tests.networks import STAR, model_bytes, small_network
from tests.reference import position


def boards(size):
    """From empty to full, with either side of the opening's wider margin."""
    rng, area = np.random.default_rng(size), size * size
    counts = [0, 1, 2, 7, 8, 9, area // 3, area - 1, area]
    planes = np.zeros((len(counts), 4, area), np.int8)
    for board, count in zip(planes, counts, strict=True):
        board[np.arange(count) % 2, rng.permutation(area)[:count]] = 1
        board[3] = (-1) ** count
    return planes.reshape(-1, 4, size, size)


def on_a_grid(network, planes):
    planes = torch.from_numpy(planes).float()
    return network(planes, Grid(planes, network.kernels))


@pytest.mark.usefixtures("torch_threads")
@pytest.mark.parametrize("size", [5, 15, 22])
@pytest.mark.parametrize("channels", [16, 40])
def test_every_form_answers_as_the_plain_convolutions_do(size, channels):
    network = small_network(size, NetworkShape(kind="star", blocks=2, channels=channels))
    planes, model = boards(size), model_bytes(network)
    with torch.no_grad():
        logits, value = on_a_grid(network, planes)
        torch.testing.assert_close(network(torch.from_numpy(planes).float()), (logits, value))
    for evaluator in (OnnxEvaluator(model), StarEvaluator(star_weights(model), size)):
        for count in (len(planes), 1, 4):
            answers = evaluator(planes[-count:])
            np.testing.assert_allclose(answers[0], logits[-count:], atol=1e-4)
            np.testing.assert_allclose(answers[1], value[-count:].tanh(), atol=1e-4)


@pytest.fixture(params=[1, 2])
def torch_threads(request):
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    yield
    torch.set_num_threads(before)


@pytest.mark.usefixtures("torch_threads")
@pytest.mark.parametrize(("size", "channels"), [(5, 16), (13, 32), (9, 64)])
def test_the_compiled_gradients_are_those_that_torch_finds(size, channels):
    network = small_network(size, NetworkShape(kind="star", blocks=2, channels=channels))
    # Not the first boards, where points tie by symmetry and rounding picks the highest.
    planes = boards(size)[3:]
    directions = torch.randn(len(planes), size * size), torch.randn(len(planes))
    ours, theirs = (
        torch.autograd.grad(outputs, list(network.parameters()), directions)
        for outputs in (network(torch.from_numpy(planes).float()), on_a_grid(network, planes))
    )
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("symmetry", range(SYMMETRIES))
def test_turning_the_board_turns_the_answer(symmetry):
    game = position("a2 c3 d3 d4 e6 b7 f2 c5 g1", 9)
    turned = Game.from_moves([transform_point(move, symmetry, 9) for move in game.moves], 9)
    planes = np.stack([encode(game), encode(turned)]).astype(np.int8)
    logits, values = fastest_evaluator(model_bytes(small_network(shape=STAR)), 9)(planes)
    assert values[0] == pytest.approx(values[1], abs=1e-5)
    for x, y in game.empty_points():
        to_x, to_y = transform_point((x, y), symmetry, 9)
        assert logits[0, y * 9 + x] == pytest.approx(logits[1, to_y * 9 + to_x], abs=1e-5)


@pytest.mark.parametrize("count", [1, 17, 45])
def test_threads_share_a_batch_without_changing_its_answers(count):
    model, planes = model_bytes(small_network(shape=STAR)), np.resize(boards(9), (count, 4, 9, 9))
    alone, together = (fastest_evaluator(model, 9, threads)(planes) for threads in (1, 3))
    np.testing.assert_array_equal(alone[0], together[0])
    np.testing.assert_array_equal(alone[1], together[1])


def edited(model, edit):
    graph = onnx.load_from_string(model)
    edit(graph.graph)
    return graph.SerializeToString()


def test_compiled_code_takes_no_file_that_it_would_answer_differently():
    def other_activation(graph):
        next(node for node in graph.node if node.op_type == "Tanh").op_type = "Sigmoid"

    model = model_bytes(small_network(shape=STAR))
    assert isinstance(fastest_evaluator(model, 9), StarEvaluator)
    assert isinstance(fastest_evaluator(edited(model, other_activation), 9), OnnxEvaluator)
    assert compiled_form(quantize(model, 9)) is None
    assert compiled_form(model_bytes(small_network())) is None


def test_no_weight_of_the_wrong_size_reaches_compiled_code():
    model = model_bytes(small_network(shape=STAR))
    names = [each.name for each in onnx.load_from_string(model).graph.initializer]
    ours = [name for name in names if name.startswith("star1/")]
    assert len(ours) == len(list(small_network(shape=STAR).parameters()))
    for name in ours:

        def shortened(graph, name=name):
            short = onnx.numpy_helper.from_array(np.ones(3, np.float32), name)
            graph.initializer[names.index(name)].CopyFrom(short)

        assert star_weights(edited(model, shortened)) is None, name
