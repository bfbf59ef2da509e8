import numpy as np
import onnx
import pytest

from gomoku_zero import Game, encode, load_model
from gomoku_zero.evaluation.pattern_evaluator import PatternEvaluator
from gomoku_zero.evaluation.probes import probe_positions
from gomoku_zero.game.rules import Rule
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
        logits, values = PatternEvaluator(15, Rule.FREESTYLE)(planes[index : index + 1])
        assert np.array_equal(logits[0], together[0][index])
        assert values[0] == together[1][index]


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
        (lambda data: with_metadata(data, format_version=""), "not a gomoku-zero model"),
        (lambda data: with_metadata(data, size="1000000"), "not a gomoku-zero model"),
        (lambda data: with_metadata(data, format_version="2"), "upgrade"),
        (lambda data: data.replace(b"policy", b"police"), "no usable policy"),
    ],
)
def test_a_file_that_is_not_our_model_gets_one_line(untrained_model, tmp_path, capfd, spoil, cause):
    path = tmp_path / "model.onnx"
    path.write_bytes(spoil(untrained_model.read_bytes()))
    with pytest.raises(ValueError, match=cause):
        load_model(tmp_path)
    assert capfd.readouterr().err == ""
