"""What the network is taught, against values worked out on paper."""

import numpy as np
import pytest

from gomoku_zero import Game, encode
from gomoku_zero.evaluation.evaluator import Evaluation
from gomoku_zero.evaluation.pattern_evaluator import PatternEvaluator
from gomoku_zero.evaluation.planes import Plane
from gomoku_zero.game.board import cell_at, new_board, place, point_at
from gomoku_zero.game.draws import is_dead
from gomoku_zero.game.rules import Rule
from gomoku_zero.search.mcts.root import seed_exploration
from gomoku_zero.search.mcts.settings import Exploration, new_settings
from gomoku_zero.search.mcts.tree import Node, Search, Seen, State, Tree
from selfplay.episode import Episode, GameLog, GameSlot, SharedState, _finish_game, _record_search
from selfplay.lockstep import Lockstep
from selfplay.samples import Sample, unpack, unpack_as_played
from tests.networks import job
from training.config import PRESETS


def new_episode(outcome_weight=0.3, **settings):
    search = Search.new(settings=new_settings(**settings))
    game = GameSlot.new(board=new_board(7, Rule.FREESTYLE), search=search)
    tree = Tree(Node.array(2000), Seen.array(8), game.search, game.board)
    shared = SharedState.new(playouts=8, outcome_weight=outcome_weight)
    return Episode(game, tree, Sample.array(49), shared, Sample.array(49), GameLog.array(1))


def searched_sample(**settings):
    """The root, whose own value is 0.1, has four moves along the top row."""
    episode = new_episode(**settings)
    moves = [  # the prior, the visits, and the value for the side that makes the move
        (0.4, 6, 0.2, State.EXPANDED),
        (0.2, 2, 0.4, State.EXPANDED),
        (0.3, 0, 0.0, State.NEW),
        (0.1, 1, -1.0, State.WON),  # refuted
    ]
    nodes, search = episode.tree.nodes, episode.tree.search
    nodes[0] = Node.new(own_value=0.1, first_child=1, child_count=len(moves))
    for x, (prior, visits, value, state) in enumerate(moves):
        move = cell_at(x, 0)
        nodes[1 + x] = Node.new(prior=prior, visits=visits, value=-value, state=state, move=move)
    search.slots[:2], search.sampled = (0, 1), 2
    _record_search(episode, episode.samples[0])
    examples = unpack(episode.samples[:1], np.zeros(1, np.int64), 7)
    return examples.policies[0, :4].tolist(), float(examples.values[0])


def test_the_gumbel_policy_target_is_the_priors_tilted_by_the_completed_values():
    # The untried move's value: (0.1 + 8 * (0.4 * 0.2 + 0.2 * 0.4) / 0.6) / 9 = 0.24815.
    # A unit of value is worth 0.1 * (50 + 6) = 5.6 logits, so the weights are
    # 0.4 e^1.12 = 1.22594,  0.2 e^2.24 = 1.87867  and  0.3 e^1.38963 = 1.20401:  4.30862 in all.
    policy, value = searched_sample(exploration=Exploration.GUMBEL, gumbel_scale=0.1)
    assert policy == pytest.approx([0.28453, 0.43603, 0.27944, 0], abs=1e-4)
    # Of the moves that were tried: (1.22594 * 0.2 + 1.87867 * 0.4) / 3.10461
    assert value == pytest.approx(0.32102, abs=1e-4)


def test_the_puct_policy_target_is_the_share_of_the_visits():
    policy, value = searched_sample(exploration=Exploration.DIRICHLET)
    assert policy == pytest.approx([6 / 8, 2 / 8, 0, 0], abs=1e-4)
    assert value == pytest.approx(6 / 8 * 0.2 + 2 / 8 * 0.4, abs=1e-4)


@pytest.mark.parametrize(
    ("outcome_weight", "expected"),
    [(0.0, [0.66875, -0.825, 0.9]), (0.3, [0.768125, -0.8775, 0.93]), (1.0, [1, -1, 1])],
)
def test_the_value_target_mixes_the_result_with_the_later_search_values(outcome_weight, expected):
    # Three moves, searched at +0.2, -0.6 and +0.6, and the last mover wins. From the end:
    # 0.75 * 1 + 0.25 * 0.6 = 0.9;   0.75 * -0.9 + 0.25 * -0.6 = -0.825;
    # 0.75 * 0.825 + 0.25 * 0.2 = 0.66875.
    episode = new_episode(outcome_weight)
    episode.samples["value"][:3], episode.samples["searched"][:3] = (0.2, -0.6, 0.6), True
    episode.game.move_count = 3
    _finish_game(episode, 1.0, 0.0)
    assert episode.shared.samples == 3
    assert episode.finished["value"][2::-1].tolist() == pytest.approx(expected, abs=1e-6)


def test_the_draw_target_mixes_the_result_with_the_later_searches():
    # From the end: 0.75 * 1 + 0.25 * 0.6 = 0.9, and 0.75 * 0.9 + 0.25 * 0.2 = 0.725.
    episode = new_episode(outcome_weight=0.3)
    episode.samples["draw"][:2], episode.samples["searched"][:2] = (0.2, 0.6), True
    episode.game.move_count = 2
    _finish_game(episode, 0.0, 1.0)
    assert episode.finished["draw"][1::-1].tolist() == pytest.approx([0.8075, 0.93])


def test_real_draws_are_played_out_and_cost_less_the_likelier_they_seem():
    def late_play(real_draws, draw):
        """The share of drawn games; and of all evaluations and samples, those past 70 stones."""
        seed_exploration(0)
        settings = job(11, real_draws=real_draws, restart_share=0, surprise=2)
        games, patterns = Lockstep(settings, 16, 32), PatternEvaluator(11, Rule.FREESTYLE)
        stones = []
        for _ in range(4000):
            stones.append((planes := games.collect())[:, :2].sum(axis=(1, 2, 3)))
            games.deliver(patterns(planes)._replace(draws=np.full(len(planes), draw, "f")))
        samples, logs = map(np.concatenate, games.take_finished())
        for log in logs[logs["drawn"]]:
            moves = [point_at(cell) for cell in log["moves"][: log["length"]]]
            assert is_dead(Game.from_moves(moves, 11).board())
        stored = np.bitwise_count(samples["stones"]).sum(axis=(1, 2))
        return logs["drawn"].mean(), (np.concatenate(stones) > 70).mean(), (stored > 70).mean()

    cut, in_full, thinned = late_play(False, 0), late_play(True, 0), late_play(True, 0.8)
    assert in_full[0] > max(0.1, 2 * cut[0])
    assert 0 < thinned[1] < in_full[1] / 2 and 0 < thinned[2] < in_full[2] / 2


def test_a_move_that_tactics_chose_passes_the_later_value_on_unchanged():
    episode = new_episode(outcome_weight=0.0)
    episode.samples["value"][:2], episode.samples["searched"][:2] = (0.2, 0.7), (True, False)
    episode.game.move_count = 2
    _finish_game(episode, 1.0, 0.0)
    first_move = episode.finished[episode.shared.samples - 1]
    assert first_move.value == pytest.approx(0.75 * -1 + 0.25 * 0.2)


def test_a_game_starts_again_where_the_search_was_furthest_from_what_followed():
    # The last mover wins. What followed the third move was 1, the second -0.9, and the first 0.6.
    episode = new_episode()
    episode.shared.restart_share, episode.game.opening, episode.game.move_count = 1.0, 1, 3
    episode.samples["value"][:3], episode.samples["searched"][:3] = (0.2, 0.3, 0.6), True
    for x in range(4):
        place(episode.tree.board, cell_at(x, 0))
    _finish_game(episode, 1.0, 0.0)
    assert (episode.game.opening, episode.tree.board.move_count) == (2, 2)
    assert episode.logs[0].length == 4


def test_surprising_positions_are_searched_longer_and_stored_twice():
    def repeats_and_cost(surprise):
        seed_exploration(0)
        games = Lockstep(job(9, surprise=surprise, restart_share=0), batch_size=16, playouts=16)
        patterns = PatternEvaluator(9, Rule.FREESTYLE)
        evaluations = 0
        while evaluations < 20_000:
            evaluations += len(planes := games.collect())
            games.deliver(patterns(planes))
        samples = np.concatenate(games.take_finished()[0])
        repeats = int((samples[1:] == samples[:-1]).sum())
        return repeats, evaluations / (len(samples) - repeats)

    (none, plain_cost), (repeats, cost) = repeats_and_cost(2), repeats_and_cost(0.1)
    assert none == 0 and repeats > 50 and cost > 1.3 * plain_cost


def test_targets_lean_to_the_answers_that_the_network_is_sure_of():
    def blacks_mean_target(certainty_power):
        """Every answer favours the mover, but only those for Black are sure."""
        seed_exploration(0)
        settings = job(15, outcome_weight=0, plain_opening_share=1, certainty_power=certainty_power)
        games, dice = Lockstep(settings, batch_size=16, playouts=32), np.random.default_rng(0)
        for _ in range(100):
            colours = games.collect()[:, Plane.COLOUR, 0, 0].astype(np.float32)
            logits = dice.normal(0, 5, (len(colours), 225)).astype(np.float32)
            games.deliver(Evaluation.of(logits, np.full_like(colours, 0.5), -colours))
        games.wind_up()
        samples = np.concatenate(games.take_finished()[0])
        return samples["value"][samples["black_to_move"]].mean()

    assert blacks_mean_target(1) > blacks_mean_target(0) + 0.1


def test_alphazero_learns_every_position_of_whole_games_with_their_results():
    seed_exploration(0)
    games = Lockstep(job(7, **PRESETS["alphazero"]["selfplay"]), batch_size=16, playouts=20)
    patterns = PatternEvaluator(7, Rule.FREESTYLE)
    for _ in range(1500):
        games.deliver(patterns(games.collect()))
    samples, logs = map(np.concatenate, games.take_finished())
    examples = iter(zip(*unpack_as_played(samples, 7), strict=True))
    results = set()
    for log in logs:
        game = Game.from_moves([point_at(cell) for cell in log["moves"][: log["length"]]], 7)
        results.add(result := game.result)
        while game.moves:  # a game's samples are stored from its end
            game.undo()
            planes, _, value, draw = next(examples)
            assert np.array_equal(planes, encode(game))
            assert value == (0 if result == "draw" else 1 if result == game.to_move else -1)
            assert draw == (result == "draw")
    assert results == {"black", "white", "draw"} and next(examples, None) is None
