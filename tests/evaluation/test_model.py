import numpy as np
import onnx
import pytest

from gomoku_zero import Game, encode, load_model, make_player
from gomoku_zero.evaluation.model import Model, ModelInfo
from gomoku_zero.evaluation.pattern_evaluator import PatternEvaluator
from gomoku_zero.evaluation.probes import probe_positions
from gomoku_zero.game.rules import Rule
from gomoku_zero.players.network import shipped_model
from tests.reference import position


def test_planes_show_the_board_from_the_movers_side():
    planes = encode(position("a5 b4 e1", size=5))
    assert (planes.dtype, planes.shape) == (np.float32, (4, 5, 5))
    mover, opponent, last = (np.argwhere(plane).tolist() for plane in planes[:3])
    assert (mover, opponent, last) == ([[1, 1]], [[0, 0], [4, 4]], [[4, 4]])
    assert (planes[3] == -1).all()


def test_set_up_stones_have_no_last_move():
    planes = encode(Game.from_stones(black=["h8"]))
    assert (planes[0].sum(), planes[2].sum(), planes[3].min()) == (1, 0, 1)


def test_priors_cover_the_empty_points_of_any_board(untrained_model):
    priors, values = load_model(untrained_model).evaluate([position("b9", 9), Game(9)])
    assert (priors.shape, values.shape) == ((2, 81), (2,))
    assert priors.sum(axis=1) == pytest.approx(1)
    assert np.argwhere(priors == 0).tolist() == [[0, 1]]


def test_the_pattern_evaluator_does_not_depend_on_what_it_saw_before():
    planes = probe_positions(15, 20)
    together = PatternEvaluator(15, Rule.FREESTYLE)(planes)
    for index in range(len(planes)):
        logits, values, *_ = PatternEvaluator(15, Rule.FREESTYLE)(planes[index : index + 1])
        assert np.array_equal(logits[0], together[0][index])
        assert values[0] == together[1][index]


def test_a_size_that_the_model_does_not_know_gets_one_warning(untrained_model, tmp_path, caplog):
    (tmp_path / "model.onnx").write_bytes(untrained_model.read_bytes())
    for spec in ("policy", "hard:ms=1"):
        for size in (15, 8, 8):
            make_player(spec, model=tmp_path).analyse(Game(size))
    (warning,) = (each for each in caplog.records if "trained on" in each.message)
    assert "trained on 15 x 15, so it may play badly on 8 x 8" in warning.message
    assert warning.name.startswith("gomoku_zero.")


def test_the_shipped_model_is_doubted_only_on_small_boards(caplog):
    shipped = Model(load_model().data, load_model().path)
    for size in (10, 11, 15, 20):
        shipped.evaluate([Game(size)])
    assert ["badly on 10 x 10" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("rule", Rule)
def test_a_shipped_model_favours_black_on_an_empty_board_of_any_size(rule):
    model = shipped_model(rule)
    assert min(model.evaluate([Game(size, rule)])[1][0] for size in range(15, 23)) >= 0.3


METADATA = ModelInfo(Rule.FREESTYLE, size=9, parameters=1).as_metadata()


def foreign(source, *outputs):
    """A graph that copies its input to each output."""
    make = onnx.helper
    ends = [make.make_tensor_value_info(name, 1, list("nchw")) for name in (source, *outputs)]
    nodes = [make.make_node("Identity", [source], [name]) for name in outputs]
    graph = make.make_graph(nodes, "foreign", ends[:1], ends[1:])
    opsets = [make.make_opsetid("", 17)]
    return make.make_model(graph, ir_version=8, opset_imports=opsets).SerializeToString()


def with_metadata(data, **changes):
    model = onnx.load_from_string(data)
    metadata = {entry.key: entry.value for entry in model.metadata_props} | changes
    onnx.helper.set_model_props(model, {key: value for key, value in metadata.items() if value})
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: data.replace(b"freestyle", b"fr\xe5estyle"), "damaged"),
        (lambda data: with_metadata(data, format_version=""), "lacks the metadata 'format_v"),
        (lambda data: with_metadata(data, size="1000000"), "no board of size 1000000"),
        (lambda data: with_metadata(data, rule="", size=""), "lacks the metadata 'rule', 'size'"),
        (lambda data: with_metadata(data, format_version="3"), "upgrade"),
        (lambda data: data.replace(b"policy", b"police"), "lacks the output 'policy'"),
        (lambda data: foreign("x", "y"), "input 'planes'; .* 'policy', 'value'; .* 'rule', 'size'"),
        (
            lambda data: with_metadata(foreign("planes", "policy", "value"), **METADATA),
            r"\[2, 4, 9, 9\], not \[2, 81\] and \[2\]",
        ),
    ],
)
def test_a_file_that_is_not_our_model_gets_one_line(untrained_model, tmp_path, capfd, spoil, cause):
    path = tmp_path / "model.onnx"
    path.write_bytes(spoil(untrained_model.read_bytes()))
    with pytest.raises(ValueError, match=cause):
        load_model(tmp_path)
    assert capfd.readouterr().err == ""
