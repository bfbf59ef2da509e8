from itertools import islice
from zlib import crc32

import pytest

from gomoku_zero import Game
from gomoku_zero.arena.openings import built_in_openings, load_openings, rough_openings
from gomoku_zero.arena.playouts import playout, shape_values
from gomoku_zero.errors import FileError
from gomoku_zero.game.notation import format_moves


def names(games):
    return [format_moves(game.moves, game.size) for game in games]


def test_the_built_in_openings_never_change():
    """Ratings from different runs and releases are comparable only while this holds."""
    assert names(rough_openings(3, 15, "freestyle", seed=0)) == [
        "o2 n3 m3",
        "i3 m7 l9 l6 k7",
        "h3 e4 f3 j5 g1 i3",
    ]
    past_the_stock = names(islice(built_in_openings(15, "freestyle"), 502))
    assert past_the_stock[:2] == ["n15 n11 m11 l11 l13 n12", "m8 k9 i8"]
    assert crc32(",".join(past_the_stock).encode()) == 2588749298
    assert names(islice(built_in_openings(5, "renju"), 2)) == ["b3 c2 c1 c4 d2 b1", "e5 d1 a2 e4"]


@pytest.mark.parametrize("rule", ["freestyle", "standard", "renju"])
@pytest.mark.parametrize("size", [5, 8, 22])
def test_any_board_has_openings_and_another_seed_has_others(size, rule):
    games = rough_openings(3, size, rule, seed=1) + rough_openings(3, size, rule, seed=2)
    assert len(set(names(games))) == 6
    assert {(game.size, game.rule, game.result) for game in games} == {(size, rule, None)}


@pytest.mark.parametrize(("to_move", "outcome"), [("black", 1), ("white", -1)])
def test_a_playout_wins_with_two_open_threes_and_restores_the_board(to_move, outcome):
    game = Game.from_stones("h8 i8 j8 c3 c4 c5", "a1 o1 o15", to_move)
    board = game.board()
    assert playout(board, shape_values(), 1) == outcome
    assert board.key == game.board().key


@pytest.mark.parametrize(
    "text",
    ["h8h9j10\ng7\n", "H8 H9, J10\r\n\r\ng7", "\ufeff0,0, 0,-1, 2,-2\n# note\n-1,1,\n"],
)
def test_moves_and_offsets_read_alike(tmp_path, text):
    (path := tmp_path / "openings.txt").write_bytes(text.encode())
    assert names(load_openings(path, 15, "renju")) == ["h8 h9 j10", "g7"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("h8h8", "taken"),
        ("z1", "off the board"),
        ("0,0, 8,0", "off the 15 x 15 board"),
        ("0,0, 1", "pairs"),
        ("a1b1a2b2a3b3a4b4a5", "ends the game"),
    ],
)
def test_a_bad_opening_is_named_by_its_line(tmp_path, line, cause):
    (path := tmp_path / "openings.txt").write_text(f"h8\n\n{line}\n")
    with pytest.raises(FileError, match=f"openings.txt, line 3: .*{cause}"):
        load_openings(path, 15, "freestyle", count=1)


def test_a_file_without_openings_is_refused(tmp_path):
    (path := tmp_path / "openings.txt").write_text("\n")
    with pytest.raises(FileError, match="no opening"):
        load_openings(path, 15, "freestyle")


def test_tournament_openings_load(test_data):
    path = test_data / "openings" / "gomocup-2020-renju-15.txt"
    assert names(load_openings(path, 15, "renju"))[0] == "h8 h9 j10 j11 g11"
