"""The star network's definition, against a slow reading of it and against each faster form."""

from itertools import product

import numpy as np
import onnx
import pytest
import torch

from gomoku_zero import Game, encode
from gomoku_zero.evaluation.comparison import difference
from gomoku_zero.evaluation.fastest import compiled_evaluator, compiled_form, fastest_evaluator
from gomoku_zero.evaluation.int8 import quantize
from gomoku_zero.evaluation.model import SHIPPED_MODELS
from gomoku_zero.evaluation.onnx_evaluator import OnnxEvaluator, arrays_in
from gomoku_zero.evaluation.probes import probe_positions
from gomoku_zero.evaluation.star.evaluator import StarEvaluator
from gomoku_zero.evaluation.star.weights import star_weights
from gomoku_zero.game.rules import Rule
from gomoku_zero.game.symmetry import SYMMETRIES, transform_point
from models.accelerators import fastest_learner
from models.shape import NetworkShape
from models.star.network import NormalisedLinear
from models.team import Team
from models.weight_files import load_checkpoint
from selfplay.workers.cpu import evaluator_with
from tests.networks import STAR, TRAINED, model_bytes, small_network
from tests.reference import position
from training.publisher import Publisher
from training.starting_point import checkpoint_path


def boards(size):
    """From empty to full, with either side of the opening's wider margin."""
    rng, area = np.random.default_rng(size), size * size
    counts = [0, 1, 2, 7, 8, 9, area // 3, area - 1, area]
    planes = np.zeros((len(counts), 4, area), np.int8)
    for board, count in zip(planes, counts, strict=True):
        board[np.arange(count) % 2, rng.permutation(area)[:count]] = 1
        board[3] = (-1) ** count
    return planes.reshape(-1, 4, size, size)


@torch.no_grad()
def point_by_point(network, planes):
    """The logits and the value of one position, with no table and no index."""
    size, stones = planes.shape[1], np.argwhere(planes[0] | planes[1])
    margin = 2 if len(stones) >= 8 else 4
    listed = [
        point
        for point in product(range(size), repeat=2)
        if not len(stones) or 0 < np.abs(stones - point).max(axis=1).min() <= margin
    ]
    steps = list(enumerate([(0, 1), (1, 0), (1, 1), (1, -1)]))

    def arm(point, step, sign, length=4):
        return [tuple(np.add(point, np.multiply(step, sign * far + sign))) for far in range(length)]

    def flags(points):
        *four, fifth = (
            [*planes[:2, *each], 1] if 0 <= min(each) <= max(each) < size else [0] * 3
            for each in points
        )
        is_promising = four.count(fifth) >= 2 and four.count(fifth) + four.count([0, 0, 1]) == 4
        return [*four, fifth if is_promising and any(fifth[:2]) else [0] * 3]

    def read(flags):
        return network.read(torch.tensor(flags).float().flatten()).relu()

    def line(point, step):
        ahead, behind = flags(arm(point, step, 1, 5)), flags(arm(point, step, -1, 5))
        return network.refine(
            network.line(read(ahead + behind) + read(behind + ahead)).relu()
        ).relu()

    def pooled(features):
        rows = torch.stack(list(features.values()))
        return torch.stack([rows.mean(0) * min(len(rows), 120) / 32, rows.amax(0)], dim=1).flatten()

    lines = {point: [line(point, step) for _, step in steps] for point in listed}
    colour = int(planes[3, 0, 0]) * network.colour
    features = {p: (colour + sum(map(network.embedding, lines[p]))).relu() for p in listed}
    for block in network.blocks:
        messages = {point: block.message(features[point]).relu() for point in listed}
        for point in listed:
            total = block.own(features[point]) + block.context(pooled(messages))
            for (direction, step), sign in product(steps, (1, -1)):
                gate = network.gate(lines[point][direction]).clamp(-0.8, 0.8)
                for tap, other in zip(
                    block.taps[:, direction // 2].T, arm(point, step, sign), strict=True
                ):
                    total += gate * tap * messages.get(other, 0)
            features[point] = features[point] + block.share * block.out(total.relu())
    features = {point: network.head(features[point]).relu() for point in listed}
    logits = network.far_logit.repeat(size, size)
    for point in listed:
        logits[point] = network.policy(features[point])
    return logits.flatten(), network.value(network.value_hidden(pooled(features)).relu()).tanh()


def test_the_definition_is_what_its_description_says():
    network, planes = small_network(shape=STAR), boards(9)[[0, 1, 4, 6]]
    for one, logits, value, *_ in zip(planes, *network.evaluate(planes), strict=True):
        expected = point_by_point(network, one)
        np.testing.assert_allclose(logits, expected[0], atol=1e-4)
        np.testing.assert_allclose(value, expected[1][0], atol=1e-4)


@pytest.mark.parametrize("size", [5, 15, 22])
@pytest.mark.parametrize("channels", [16, 40])
def test_every_form_answers_as_the_definition_does(size, channels, monkeypatch):
    network = small_network(size, NetworkShape(kind="star", blocks=2, channels=channels))
    planes, model = boards(size), model_bytes(network)
    logits, values, *_ = network.evaluate(planes)
    monkeypatch.setattr("models.star.points.listing_pays", lambda _: False)
    forms = {
        "as in a CUDA graph": network.evaluate,
        "for learning": network.accelerated(Team()).evaluate,
        "exported": OnnxEvaluator(model),
        "compiled": compiled_evaluator(arrays_in(model), size),
    }
    for (name, evaluator), count in product(forms.items(), (len(planes), 1, 4)):
        answers = evaluator(planes[-count:])
        error = 0.02 if name == "compiled" else 1e-4
        np.testing.assert_allclose(answers[0], logits[-count:], atol=error, err_msg=name)
        np.testing.assert_allclose(answers[1], values[-count:], atol=error, err_msg=name)


def test_a_five_looks_unlike_an_overline():
    network = small_network(shape=STAR)
    lines = []
    for fifth in ("f8", "f12"):  # a stone on a8 would make six with the first
        planes = torch.from_numpy(
            encode(Game.from_stones(f"b8 c8 d8 e8 {fifth}", "a1 c1 e1 g1 i1"))
        )
        points = network.list_points(planes[None])
        lines.append(points.readings[points.lines[0, points.row_of[0, 7 * 15]]])
    assert [line[..., 0].sum() for line in lines] == [5, 4]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_finds_the_same_lines(dtype):
    list_points, planes = small_network(shape=STAR).list_points, torch.from_numpy(boards(15))
    exact = list_points(planes.float())
    with torch.autocast("cpu", dtype):
        torch.testing.assert_close(list_points(planes.float()), exact)
    halved = list_points.to(dtype)(planes.to(dtype))
    torch.testing.assert_close(halved, exact, check_dtype=False, atol=0, rtol=0.01)
    assert torch.equal(halved.lines, exact.lines)


def test_following_the_statistics_of_a_layers_inputs_does_not_change_its_answers():
    layer, inputs = NormalisedLinear(6, 3), 5 + 20 * torch.randn(10, 6)
    before = layer.eval()(inputs)
    for _ in range(100):
        torch.testing.assert_close(layer.train()(inputs), before, atol=1e-4, rtol=0)
    torch.testing.assert_close(layer.mean, inputs.mean(dim=0), atol=1e-3, rtol=0)
    torch.testing.assert_close(
        layer.gain * inputs.std(0, correction=0), torch.ones(6), atol=0.01, rtol=0
    )


@pytest.mark.parametrize(("size", "channels"), [(5, 16), (13, 32), (9, 64)])
def test_the_compiled_gradients_are_those_that_torch_finds(size, channels):
    network = small_network(size, NetworkShape(kind="star", blocks=2, channels=channels))
    # Not the first boards, where points tie by symmetry and rounding picks the highest.
    planes = torch.from_numpy(boards(size)[3:]).float()
    directions = torch.randn(len(planes), size * size), *torch.randn(3, len(planes))
    ours, theirs = (
        torch.autograd.grad(list(each(planes).values()), list(each.parameters()), directions)
        for each in (network.accelerated(Team()), network)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("size", [5, 15])
def test_a_wrong_compiled_gradient_is_not_used(size, monkeypatch, caplog):
    network = small_network(shape=STAR)
    assert fastest_learner(network, size, Team()) is not network
    monkeypatch.setattr("models.star.gradients.embed_backward", lambda *_: None)
    assert fastest_learner(network, size, Team()) is network
    (line,) = caplog.messages
    assert "compiled gradients do not fit" in line


def test_compiled_gradients_that_rounding_spoils_once_are_still_used(monkeypatch, caplog):
    verdicts, network = iter([False, True]), small_network(shape=STAR)
    monkeypatch.setattr("models.accelerators._agree", lambda *_: next(verdicts))
    assert fastest_learner(network, 9, Team()) is not network
    assert not caplog.messages


@pytest.mark.parametrize("symmetry", range(SYMMETRIES))
def test_turning_the_board_turns_the_answer(symmetry):
    game = position("a2 c3 d3 d4 e6 b7 f2 c5 g1", 9)
    turned = Game.from_moves([transform_point(move, symmetry, 9) for move in game.moves], 9)
    planes = np.stack([encode(game), encode(turned)]).astype(np.int8)
    logits, values, *_ = fastest_evaluator(model_bytes(small_network(shape=STAR)), 9)(planes)
    assert values[0] == pytest.approx(values[1], abs=1e-5)
    for x, y in game.empty_points():
        to_x, to_y = transform_point((x, y), symmetry, 9)
        assert logits[0, y * 9 + x] == pytest.approx(logits[1, to_y * 9 + to_x], abs=1e-5)


def edited(model, edit):
    graph = onnx.load_from_string(model)
    edit(graph.graph)
    return graph.SerializeToString()


@torch.no_grad()
def rescale_features(network, scale):
    """Without changing the answers."""
    for name, weights in network.named_parameters():
        is_inner_bias = name.startswith(("blocks.", "head.")) and name.endswith(".bias")
        if is_inner_bias or name.startswith(("embedding.", "colour")):
            weights *= scale
    network.policy.weight /= scale
    network.value_hidden.weight /= scale
    network.value_hidden.mean *= scale


def test_compiled_code_takes_no_file_that_it_would_answer_differently_and_says_so(caplog):
    def other_activation(graph):
        next(node for node in graph.node if node.op_type == "Tanh").op_type = "Sigmoid"

    model = model_bytes(small_network(shape=STAR))
    assert isinstance(fastest_evaluator(model, 9), StarEvaluator)
    assert not caplog.messages
    assert isinstance(fastest_evaluator(edited(model, other_activation), 9), OnnxEvaluator)
    assert isinstance(fastest_evaluator(quantize(model, 9), 9, int8=True), OnnxEvaluator)
    assert ["plays in ONNX Runtime" in line for line in caplog.messages] == [True, True]


@pytest.mark.parametrize(("scale", "unit"), [(1, 256), (4, 64), (8, 64)])
def test_large_features_stay_in_compiled_code_in_play_and_self_play(scale, unit, caplog):
    checkpoint = load_checkpoint(checkpoint_path(SHIPPED_MODELS[Rule.FREESTYLE]))
    network, planes = checkpoint.playing_network(), probe_positions(15, 16)
    expected = network.evaluate(planes)
    rescale_features(network, scale)
    publisher = Publisher(network, 15)
    weights = publisher.weights(network, 1)
    playing = fastest_evaluator(publisher.model_file(network, checkpoint.info), 15)
    assert (weights.graph is None, weights.unit, caplog.messages) == (True, unit, [])
    for evaluator in (playing, evaluator_with(weights, 15)):
        assert isinstance(evaluator, StarEvaluator)
        assert difference(expected, evaluator(planes)).policy_error < 0.01


def test_a_network_that_overflows_even_the_widest_range_in_a_few_positions_is_not_compiled(caplog):
    network = load_checkpoint(TRAINED).playing_network()
    rescale_features(network, 16)
    assert compiled_form(network.arrays(), 15, network.evaluate, model_bytes(network)) is None
    assert "plays in ONNX Runtime" in caplog.text


@pytest.mark.parametrize(
    ("path", "scale"),
    [
        *((TRAINED, scale) for scale in (1, 2, 3, 6)),
        *((checkpoint_path(path), 1) for path in SHIPPED_MODELS.values()),
    ],
)
def test_rare_positions_do_not_overflow_though_the_usual_ones_would_fit_a_narrower_range(
    path, scale
):
    network = load_checkpoint(path).playing_network()
    rescale_features(network, scale)
    weights = compiled_form(network.arrays(), 15, network.evaluate, b"")
    planes = probe_positions(15, 200, seed=1)
    ours, exact = StarEvaluator(weights, 15)(planes), network.evaluate(planes)
    wider = compiled_evaluator(network.arrays(), 15, weights.unit // 2)(planes)
    error, wider_error = (abs(each.logits - exact.logits).max() for each in (ours, wider))
    assert error < wider_error  # finer steps do worse only by overflowing
    assert error < 0.35  # rounding comes to 0.31, and overflow in the next range to over 1
    assert abs(ours.values - exact.values).max() < 0.05


def test_weights_that_fail_the_check_once_are_compiled_again_when_they_fit(caplog):
    network, huge = small_network(shape=STAR), small_network(shape=STAR)
    rescale_features(huge, 1000)
    publisher = Publisher(network, 9)
    graphs = [publisher.weights(each, 0).graph for each in (network, huge, network)]
    assert [graph is None for graph in graphs] == [True, False, True]
    assert ["fits again" in line for line in caplog.messages] == [False, True]


def test_the_value_of_an_empty_board_does_not_grow_with_its_size():
    """On an empty board all points are listed. With no say for the edge, they are all alike."""
    network = small_network(shape=STAR)
    network.read.weight.data.view(-1, 3)[:, 2] = 0
    for block in network.blocks:
        block.taps.data.zero_()
    empty = [encode(Game(size))[None].astype(np.int8) for size in (11, 15, 22)]
    values = [float(network.evaluate(planes).values[0]) for planes in empty]
    assert values == pytest.approx([values[0]] * 3, abs=1e-5)
    for planes in empty:
        compiled = compiled_evaluator(network.arrays(), planes.shape[2])(planes)
        assert compiled.values[0] == pytest.approx(values[0], abs=0.02)


def test_small_features_get_finer_steps_in_compiled_code():
    network = small_network(shape=STAR)
    rescale_features(network, 0.04)
    assert compiled_form(network.arrays(), 9, network.evaluate, model_bytes(network)).unit == 2048


def test_no_weight_of_the_wrong_size_reaches_compiled_code():
    network = small_network(shape=STAR)
    arrays = network.arrays()
    assert len(arrays) == len(network.state_dict())
    for name in arrays:
        with pytest.raises((ValueError, TypeError)):
            star_weights(arrays | {name: np.ones(3, np.float32)})
