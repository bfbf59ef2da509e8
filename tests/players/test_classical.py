import threading
from dataclasses import replace

import pytest

from gomoku_zero import Game, GomokuError, make_player
from gomoku_zero.arena.match import play_game
from gomoku_zero.game.symmetry import SYMMETRIES
from gomoku_zero.players.book import turned
from gomoku_zero.search.alphabeta.scores import WIN
from gomoku_zero.search.fours import FoursSearch, win_by_fours
from gomoku_zero.search.stop import Stop
from tests.reference import RULES, crowded_game, point, position

SEARCHERS = ["minimax:depth=2", "alphabeta:nodes=2000", "classical:nodes=2000"]
MIDDLE_GAME = "h8 i9 j8 i8 i7 k9 j9 j10"


@pytest.fixture(scope="module", params=["greedy", *SEARCHERS])
def player(request):
    return make_player(request.param)


@pytest.fixture(scope="module", params=SEARCHERS)
def searcher(request):
    return make_player(request.param)


def on_every_edge(rule, *groups):
    """A game from Black's and White's stones, and further groups of points, in all 8 images."""
    for symmetry in range(SYMMETRIES):
        black, white, *rest = (turned([*map(point, g.split())], symmetry, 15) for g in groups)
        yield Game.from_stones(black, white, "white", rule), *rest
        yield Game.from_stones(white, black, "black", rule), *rest


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("attacker", "defender", "answers"),
    [
        ("a1 a2 a3 a4", "h8 h9 j9", "a5"),
        ("a5 a6 a8 a9", "h8 h9 j9", "a7"),
        ("a6 a7 a8", "h8 k12", "a5 a9"),
        ("a6 a7 a9", "h8 k12", "a5 a8 a10"),
    ],
)
def test_answers_a_threat_along_every_edge(player, rule, attacker, defender, answers):
    for game, good in on_every_edge(rule, attacker, defender, answers):
        assert player.analyse(game).move in good


@pytest.mark.parametrize("rule", RULES)
def test_makes_five_rather_than_block_one(player, rule):
    for game, five in on_every_edge(rule, "h5 h6 h7 h8", "a1 a2 a3 a4", "a5"):
        assert [player.analyse(game).move] == five


def test_plays_a_legal_move_when_the_only_block_is_a_foul(player):
    game = Game.from_stones("f8 g8 h9 h10 c3", "d4 e5 f6 g7", rule="renju")
    assert point("h8") in game.forbidden()
    assert player.analyse(game).move in game.legal_moves()


def test_white_wins_by_forcing_a_foul(searcher):
    game = Game.from_stones("f8 g8 h9 h10 c3", "d4 e5 f6 a15", "white", "renju")
    assert searcher.analyse(game).value == 1


@pytest.mark.parametrize(("rule", "wins"), [("freestyle", True), ("standard", False)])
def test_an_overline_wins_only_in_freestyle(searcher, rule, wins):
    game = Game.from_stones("c8 d8 e8 g8 h8", "b8 i8 a1 o1 o15", rule=rule)
    assert (searcher.analyse(game).score == WIN - 1) == wins


def test_a_faster_win_scores_higher(searcher):
    five = searcher.analyse(position("h8 a1 h9 a3 h10 a5 h11 o1"))
    open_four = searcher.analyse(position("h8 a1 h9 a3 h10 o1"))
    assert (five.score, open_four.score) == (WIN - 1, WIN - 3)
    assert five.proven and open_four.proven


def test_a_loss_is_proven_only_if_every_defence_was_tried():
    two_threes = position("c3 o15 d3 o13 e3 a15 h8 m15 h9 a13 h10")
    wide = make_player("alphabeta:depth=4").analyse(two_threes)
    narrow = make_player("alphabeta:depth=4,width=1").analyse(two_threes)
    assert (wide.value, wide.proven, narrow.value, narrow.proven) == (-1, True, -1, False)


def test_classical_sees_a_win_by_fours_beyond_its_depth():
    game = position("m12o13k14n15n14m14m13o15k13o11j12l14i15j14h10l12f12h13i12n10l11g13")
    assert win_by_fours(game.board(), FoursSearch.new(), 12) == 9
    assert make_player("classical:depth=1").analyse(game).value == 1
    assert make_player("alphabeta:depth=1").analyse(game).value < 1


@pytest.mark.parametrize("size", [5, 6, 15, 22])
def test_opens_in_the_centre(player, size):
    assert player.analyse(Game(size)).move == (size // 2, size // 2)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [5, 8, 22])
def test_every_move_and_expected_line_of_a_whole_game_is_legal(player, size, rule):
    game = crowded_game(size, size, rule, moves=4)
    while game.result is None and len(game.moves) < 64:
        analysis, future = player.analyse(game), game.copy()
        for move in analysis.line:
            assert move in future.legal_moves()
            future.play(move)
        assert -1 <= analysis.value <= 1
        game.play(analysis.move)


@pytest.mark.parametrize(
    ("moves", "rule", "depth", "frozen"),
    [
        (MIDDLE_GAME, "freestyle", 6, ((9, 9), 266760, 4617)),
        ("j2 n2 m4 k5 m3", "freestyle", 8, ((12, 10), -224150, 34134)),
        (MIDDLE_GAME, "standard", 5, ((9, 9), 615110, 2091)),
        ("h8 h9 j10 i9 g9 i7", "renju", 7, ((8, 7), 9410, 16677)),
    ],
)
def test_alphabeta_is_frozen(moves, rule, depth, frozen):
    """Every rating is measured against this player. Do not update these figures."""
    analysis = make_player(f"alphabeta:depth={depth}").analyse(position(moves, rule=rule))
    assert (analysis.move, analysis.score, analysis.nodes) == frozen


def test_alphabeta_wins_twenty_of_twenty_against_random():
    alphabeta = make_player("alphabeta:nodes=1000")
    for seed in range(10):
        random = make_player("random", seed=seed)
        assert play_game(alphabeta, random, Game()).result == "black"
        assert play_game(random, alphabeta, Game()).result == "white"


def test_a_search_does_not_depend_on_the_ones_before(searcher):
    first = searcher.analyse(position(MIDDLE_GAME))
    searcher.analyse(position(MIDDLE_GAME + " l10", rule="renju"))
    assert replace(searcher.analyse(position(MIDDLE_GAME)), seconds=first.seconds) == first


def test_a_node_limit_is_kept():
    assert make_player("alphabeta:nodes=777").analyse(position("h8 i9")).nodes == 777


@pytest.mark.parametrize("name", ["minimax", "alphabeta", "classical"])
def test_another_thread_can_stop_a_search(name):
    stop, game, depths = Stop(), position("h8 i9 a1 o1"), []
    threading.Timer(0.2, stop.request).start()
    analysis = make_player(f"{name}:depth=30").analyse(
        game, top=3, stop=stop, on_progress=lambda progress: depths.append(progress.depth)
    )
    assert depths[0] == 1 and depths == sorted(depths) and depths[-1] == analysis.depth < 30
    values = [each.value for each in analysis.top]
    assert len({each.move for each in analysis.top}) == 3 and values == sorted(values)[::-1]


def test_answers_with_no_time_at_all(player):
    assert player.analyse(position("a1 h8 a2 h9 a3 j9 a4"), ms=0).move == point("a5")


def test_weights_come_from_a_file(tmp_path):
    path = tmp_path / "only defence, please.toml"
    path.write_text("black_attack = 0")
    game = position("c3 l12 d3 l11")
    assert make_player("greedy").analyse(game).move[1] == point("c3")[1]
    assert make_player(f"greedy:weights={path}").analyse(game).move[0] == point("l12")[0]
    assert make_player(f"alphabeta:depth=2,weights={path}").analyse(game).score <= 0


@pytest.mark.parametrize(
    "spec",
    ["alphabeta:depth=0", "alphabeta:prune=no", "minimax:prune=on", "classical:weights=none.toml"],
)
def test_a_bad_option_is_refused(spec):
    with pytest.raises(GomokuError):
        make_player(spec)
