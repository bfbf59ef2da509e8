import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gomoku_zero.arena.elo import Tally, fit_ratings

counts = st.one_of(st.just(0), st.integers(0, 10_000))


def test_three_to_one_is_191_elo_with_wilsons_interval():
    tally = Tally(75, 25)
    assert tally.elo == pytest.approx(190.85, abs=0.01)
    assert (tally.elo_low, tally.elo_high) == pytest.approx((112.9, 268.8), abs=0.1)


@given(st.builds(Tally, counts, counts, counts))
def test_every_figure_is_finite_ordered_and_the_opponents_mirror(tally):
    assert -math.inf < tally.elo_low < tally.elo < tally.elo_high < math.inf
    assert tally.reversed().elo == pytest.approx(-tally.elo)


def test_a_clean_sweep_is_clearly_better_than_one_loss_and_than_even():
    assert Tally(20).elo > Tally(19, 1).elo
    assert Tally(20).elo_low > 250


@pytest.mark.parametrize("chances", [(5, 5, 0), (8, 2, 0), (3, 1, 6)])
def test_the_interval_holds_the_truth_95_times_in_100(chances):
    dice, truth = random.Random(1), Tally(*chances).elo
    matches = (dice.choices(range(3), chances, k=100) for _ in range(1000))
    tallies = (Tally(*map(games.count, range(3))) for games in matches)
    assert 925 <= sum(each.elo_low <= truth <= each.elo_high for each in tallies) <= 975


def test_a_round_robin_recovers_the_ratings_behind_it():
    tallies = {(1, 0): Tally(7500, 2500), (2, 1): Tally(7500, 2500), (2, 0): Tally(9000, 1000)}
    assert [each.elo for each in fit_ratings(3, tallies)] == pytest.approx([0, 191, 382], abs=1)


def test_a_ladder_of_clean_sweeps_is_finite_and_in_order():
    ratings = fit_ratings(6, {(a, b): Tally(1000) for a in range(6) for b in range(a)})
    elos = [each.elo for each in ratings]
    assert elos == sorted(set(elos))
    assert all(math.isfinite(each.elo_high - each.elo_low) for each in ratings)
