import numpy as np
import pytest

from gomoku_zero import Game, encode
from gomoku_zero.evaluation.evaluator import Evaluation
from gomoku_zero.game.symmetry import SYMMETRIES, transform_point
from selfplay.lockstep import Lockstep
from selfplay.samples import Sample, add_to_policy, are_sound, pack_position, unpack
from tests.networks import job, pattern_samples
from tests.reference import RULES, crowded_game, makes_five


@pytest.mark.parametrize("size", [5, 15, 22])
@pytest.mark.parametrize("symmetry", range(SYMMETRIES))
def test_stones_last_move_and_policy_turn_together(size, symmetry):
    game, samples = crowded_game(symmetry, size, moves=9 + symmetry % 2), Sample.array(1)
    policy = dict(zip(game.empty_points()[1:], (0.25, 0.75), strict=False))
    pack_position(game.board(), samples[0])
    for (x, y), probability in policy.items():
        add_to_policy(samples[0], y * size + x, probability)

    examples = unpack(samples, np.array([symmetry]), size)
    turned = Game.from_moves([transform_point(move, symmetry, size) for move in game.moves], size)
    assert np.array_equal(examples.planes[0], encode(turned))
    for move, probability in policy.items():
        x, y = transform_point(move, symmetry, size)
        assert examples.policies[0, y * size + x] == pytest.approx(probability, abs=1e-4)


@pytest.mark.parametrize("root", ["gumbel", "puct"])
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [5, 9])
def test_self_play_gives_legal_policies_and_knows_a_five_when_it_sees_one(root, rule, size):
    samples = pattern_samples(30, size, rule, root=root)
    assert are_sound(samples, size)
    examples, fives = unpack(samples, np.zeros(len(samples), np.int64), size), 0
    assert examples.policies.sum(axis=1) == pytest.approx(1, abs=1e-4)
    for planes, policy, value, _ in zip(*examples, strict=True):
        assert not policy[(planes[0] | planes[1]).ravel() > 0].any()
        mover = "black" if planes[3, 0, 0] > 0 else "white"
        stones = {(x, y): mover for y, x in np.argwhere(planes[0]).tolist()}
        y, x = divmod(int(policy.argmax()), size)
        if policy.max() == 1 and makes_five(stones, (x, y), mover, rule):
            assert value == pytest.approx(1)
            fives += 1
    assert fives or size == 5


def test_the_outcome_alone_gives_whole_values_and_search_values_soften_them():
    assert set(pattern_samples(outcome_weight=1.0)["value"].tolist()) <= {-1.0, 0.0, 1.0}
    assert len(set(pattern_samples()["value"].tolist())) > 50


def test_long_games_are_cut_short_unless_results_alone_are_learned():
    def crowded_share(**settings):
        stones = np.bitwise_count(pattern_samples(150, 11, **settings)["stones"]).sum(axis=(1, 2))
        return (stones > 100).mean()

    assert crowded_share() < crowded_share(outcome_weight=1.0) / 2


@pytest.mark.parametrize(("share", "fewest_stones"), [(0.0, 3), (1.0, 0)])
def test_games_start_from_clusters_or_from_the_empty_board(share, fewest_stones):
    samples = pattern_samples(plain_opening_share=share)
    assert np.bitwise_count(samples["stones"]).sum(axis=(1, 2)).min() == fewest_stones


@pytest.mark.parametrize("answers", [(np.nan, np.inf, 0, 0), (0, 0, np.nan, 0), (0, 0, 0, np.nan)])
def test_games_go_on_when_the_network_answers_nonsense(answers):
    lockstep, games = Lockstep(job(7), batch_size=16, playouts=4), 0
    while games < 5:
        count = len(lockstep.collect())
        shapes = (count, 49), count, count, count
        lockstep.deliver(Evaluation(*map(np.full, shapes, np.float32(answers))))
        parts, ended = lockstep.take_finished()
        games += sum(map(len, ended))
        assert all(are_sound(part, 7) for part in parts)
    assert lockstep.unsound_batches
