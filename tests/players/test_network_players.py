import pytest

from gomoku_zero import Game, make_player
from gomoku_zero.evaluation.star.evaluator import StarEvaluator
from gomoku_zero.game.rules import Rule
from gomoku_zero.game.symmetry import SYMMETRIES, transform_point
from gomoku_zero.players.network import shipped_model
from gomoku_zero.search.stop import Stop
from tests.reference import RULES, point, position

SEARCHERS = ["mcts:playouts=50", "net:playouts=50", "easy", "medium", "hard:ms=30"]


@pytest.fixture(params=SEARCHERS)
def player(request, untrained_model):
    return make_player(request.param, model=untrained_model, seed=1)


@pytest.mark.parametrize("symmetry", range(SYMMETRIES))
def test_blocks_a_four_along_every_edge(player, symmetry):
    moves = position("a1 h8 a2 h9 a3 j9 a4").moves
    game = Game.from_moves([transform_point(move, symmetry, 15) for move in moves])
    assert player.analyse(game).move == transform_point(point("a5"), symmetry, 15)


def test_makes_five_rather_than_block(player):
    analysis = player.analyse(position("a1 h8 a2 h9 a3 h10 a4 h11"))
    assert (analysis.move, analysis.value, analysis.proven) == (point("a5"), 1, True)


def test_stops_a_broken_three_on_the_edge(player):
    move = player.analyse(position("e1 h8 f1 m12 h1")).move
    assert move in {point("d1"), point("g1"), point("i1")}


def test_opens_in_the_centre_of_any_board(player):
    assert [player.analyse(Game(size)).move for size in (5, 15, 22)] == [(2, 2), (7, 7), (11, 11)]


def test_answers_when_stopped_before_it_began_and_leaves_the_game_alone(player):
    game, stop = position("h8 i9"), Stop()
    stop.request()
    assert player.analyse(game, stop=stop).move in game.empty_points()
    assert game.moves == [(7, 7), (8, 6)]


def test_answers_with_an_empty_point_when_the_only_block_is_a_foul():
    game = Game.from_stones("f8 g8 h9 h10 c3", "d4 e5 f6 g7", rule="renju")
    assert point("h8") in game.forbidden()
    analysis = make_player("mcts:playouts=20").analyse(game)
    assert analysis.move in game.legal_moves()
    assert analysis.value == -1


def test_the_line_of_a_win_by_fours_runs_to_the_open_four():
    game = Game.from_stones("e8 f8 g8 h9 h10", "d8 a1 c1 o1")
    line = make_player("mcts:playouts=20").analyse(game).line
    assert line[:2] == [point("h8"), point("i8")]
    assert line[2] in {point("h7"), point("h11")}


@pytest.mark.parametrize("name", ["net", "policy", "easy", "hard"])
def test_a_model_for_another_rule_is_refused(name, untrained_model):
    with pytest.raises(ValueError, match="trained for freestyle, not renju"):
        make_player(f"{name}:model={untrained_model}").analyse(Game(rule="renju"))


def test_without_a_fitting_model_the_pattern_engine_plays_and_says_so():
    player, game = make_player("hard:ms=20"), position("e5", 9, rule="standard")
    assert "pattern engine" in player.describe(game)
    assert player.analyse(game).move in game.empty_points()


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("nett", "unknown player"),
        ("mcts:depth=3", "no option 'depth'"),
        ("mcts:ms=soon", "not a number"),
        ("mcts:ms=nan", "not a number"),
        ("mcts:playouts=0", "not a whole number"),
        ("mcts:100", "key=value"),
        ("mcts:ms=1,ms=2", "twice"),
        (r"net:model=C:\My Runs\a,b.onnx,ms=5", r"cannot read C:\\My Runs\\a,b.onnx:"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, cause):
    with pytest.raises(ValueError, match=cause):
        make_player(spec)


@pytest.mark.parametrize("name", ["easy", "medium", "hard"])
@pytest.mark.parametrize("size", [10, 11, 15, 22])
def test_every_difficulty_uses_the_rules_shipped_model_on_all_but_small_boards(name, size):
    player = make_player(name)
    for rule in RULES:
        assert (f"the shipped model ({rule}" in player.describe(Game(size, rule))) == (size > 10)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [15, 22])
def test_the_shipped_models_play_in_compiled_code(rule, size):
    assert isinstance(shipped_model(Rule(rule)).fastest_evaluator(size), StarEvaluator)


def test_the_shipped_model_opens_in_the_centre_and_varies_its_games():
    openings = set()
    for seed in range(6):
        game, player = Game(), make_player("net:playouts=300", seed=seed)
        for _ in range(4):
            game.play(player.analyse(game).move)
        openings.add(tuple(game.moves))
    assert {moves[0] for moves in openings} == {point("h8")}
    assert len(openings) > 3


@pytest.mark.parametrize("first", ["a1", "h1", "o8", "b14", "o13"])
def test_the_shipped_model_answers_an_edge_opening_away_from_the_edge(first):
    x, y = make_player("net:playouts=500", seed=0).analyse(position(first)).move
    assert max(abs(x - 7), abs(y - 7)) <= 5


@pytest.mark.parametrize(
    ("moves", "blocks"),
    [
        ("g8 c3 h8 m3 i8", "f8 j8"),
        ("f8 c3 g8 m3 i8", "e8 h8 j8"),
        ("e1 h8 f1 m12 h1", "d1 g1 i1"),
        ("e5 c12 f6 m3 h8", "d4 g7 i9"),
    ],
)
def test_the_shipped_network_blocks_solid_and_broken_threes_without_search(moves, blocks):
    assert make_player("policy").analyse(position(moves)).move in map(point, blocks.split())


def test_easy_varies_its_moves_but_stays_near_the_stones():
    player, game = make_player("easy", seed=0), position("h8 i9 g9 i7 i8")
    moves = {player.analyse(game).move for _ in range(30)}
    assert len(moves) > 3
    assert all(max(abs(x - 7), abs(y - 7)) <= 4 for x, y in moves)
