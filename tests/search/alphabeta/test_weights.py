from dataclasses import asdict
from pathlib import Path

import pytest

from gomoku_zero.errors import FileError
from gomoku_zero.search.alphabeta.weights import REFERENCE, format_weights, load_weights

VERSION_1 = Path(__file__).with_name("weights-v1.toml")


def test_what_a_file_leaves_out_is_as_in_the_reference():
    weights = load_weights(VERSION_1)
    assert (weights.width, weights.black_defence, weights.white_defence) == (6, 1.25, 0.9)
    assert weights.patterns == {**REFERENCE.patterns, "open_two": 2000, "four-open_three": 500_000}
    assert weights.spoiling == {**weights.patterns, "closed_two": -50}
    assert weights.making is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_weights_survive_a_round_trip(tmp_path, encoding):
    weights, path = load_weights(VERSION_1), tmp_path / "weights.toml"
    path.write_text(format_weights(weights), encoding=encoding, newline="\r\n")
    assert asdict(load_weights(path)) == asdict(weights)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no weights"),
        ("width = ", "not valid TOML"),
        ("format_version = 2", "format_version 2"),
        ("depth = 3", "unknown key 'depth'"),
        ("width = 0", "width must be a whole number from 1"),
        ("width = 2.5", "width must be a whole number"),
        ("scale = nan", "scale must be a number"),
        ("black_attack = true", "black_attack must be a number"),
        ("patterns = 3", "must be a table"),
        ("[patterns]\nsix = 1", "unknown term 'six'"),
        ("[making]\nfour = 1e30", "making.four must be a number"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "weights.toml"
    path.write_text(text)
    with pytest.raises(FileError, match=cause):
        load_weights(path)
