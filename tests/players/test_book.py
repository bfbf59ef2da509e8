import pytest

from gomoku_zero import Game, make_player
from gomoku_zero.arena.tuning.book import book_openings, make_book
from gomoku_zero.errors import FileError
from gomoku_zero.game.symmetry import SYMMETRIES
from gomoku_zero.players.book import load_book, position_after, turned
from tests.reference import RULES, point, position

VERSION_1 = """
format_version = 1
size = 15
nodes = 1000
[renju]
h8h9j10 = { line = "i9 g9", value = -0.25, score = -500, depth = 9 }
"""


def images(moves):
    return {position_after(turned(moves, symmetry, 15)) for symmetry in range(SYMMETRIES)}


def test_an_entry_answers_its_mirror_image_and_nothing_else(tmp_path):
    path = tmp_path / "book.toml"
    path.write_text(VERSION_1)
    book = load_book(path)
    assert book.look_up(position("h8 h9 f10", rule="renju")).line == [point("g9"), point("i9")]
    assert book.look_up(position("h8 h9 j10")) is None
    assert book.look_up(Game.from_stones("h8 j10", "h9", "black", "renju")) is None


def test_a_book_of_another_version_is_refused(tmp_path):
    path = tmp_path / "book.toml"
    path.write_text(VERSION_1.replace("version = 1", "version = 2"))
    with pytest.raises(FileError, match="version"):
        load_book(path)


@pytest.mark.parametrize("rule", RULES)
def test_classical_answers_every_image_of_an_opening_alike_without_searching(rule):
    player = make_player("classical:ms=100")
    for moves in book_openings(15):
        expected = images([*moves, player.analyse(Game.from_moves(moves, rule=rule)).move])
        for symmetry in range(SYMMETRIES):
            image = turned(moves, symmetry, 15)
            analysis = player.analyse(Game.from_moves(image, rule=rule))
            assert analysis.nodes == 0 and position_after([*image, analysis.move]) in expected


def test_several_candidates_take_a_search():
    assert len(make_player("classical:nodes=500").analyse(position("h8"), top=3).top) == 3


def test_a_new_book_holds_what_the_search_finds(tmp_path):
    path = tmp_path / "book.toml"
    path.write_text(make_book(size=11, nodes=200))
    game = position("f6 f7 h8", size=11)
    opening = next(m for m in book_openings(11) if len(m) == 3)
    searched = make_player("classical:nodes=200").analyse(Game.from_moves(opening, 11))
    assert load_book(path).look_up(Game.from_moves(opening, 11)).line == searched.line
    assert load_book(path).look_up(game).move in game.legal_moves()
    assert [len(moves) for moves in book_openings(11)].count(3) == 26
