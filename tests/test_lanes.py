import numpy as np

from gomoku_zero.compiled import FloatRows, compiled
from gomoku_zero.lanes import (
    LANES,
    WHOLE,
    ShortRows,
    aligned,
    fraction,
    if_at_least,
    larger,
    load,
    store,
)


@compiled
def with_floats(rows: FloatRows) -> None:
    lanes = larger(load(rows, 0, 3) * load(rows, 1, 5) + fraction(rows, 0.5), load(rows, 1, 1))
    store(rows, 2, 2, if_at_least(load(rows, 0, 0), load(rows, 1, 0), lanes))


@compiled
def with_integers(rows: ShortRows) -> None:
    first, second = load(rows, 0, 0), load(rows, 1, 0)
    store(rows, 2, 0, first + second)
    store(rows, 3, 0, first * second)
    store(rows, 4, 0, larger(first, fraction(rows, -0.25)))


def test_lanes_compute_what_numpy_does_and_touch_nothing_else():
    rows = np.random.default_rng(0).normal(size=(3, LANES + 5)).astype(np.float32)
    expected = rows.copy()
    lanes = np.maximum(rows[0, 3 : 3 + LANES] * rows[1, 5:] + 0.5, rows[1, 1 : 1 + LANES])
    expected[2, 2 : 2 + LANES] = np.where(rows[0, :LANES] >= rows[1, :LANES], lanes, 0)
    with_floats(rows)
    np.testing.assert_allclose(rows, expected, atol=1e-6)


def test_fixed_point_sums_stop_at_the_ends_of_the_range_and_products_are_rounded():
    for rows in np.random.default_rng(0).integers(1 - WHOLE, WHOLE, (20, 5, LANES), np.int16):
        first, second = rows[:2].astype(np.int64)
        with_integers(rows)
        assert rows[2].tolist() == (first + second).clip(-WHOLE, WHOLE - 1).tolist()
        assert rows[3].tolist() == np.floor(first * second / WHOLE + 0.5).tolist()
        assert rows[4].tolist() == np.maximum(first, -WHOLE // 4).tolist()


def test_an_aligned_copy_starts_on_a_cache_line():
    for count in range(1, 40):
        copy = aligned(np.arange(2 * count).reshape(count, 2).T, np.int16)
        assert (copy.ctypes.data % 64, copy.flags.c_contiguous) == (0, True)
        assert copy.tolist() == [list(range(0, 2 * count, 2)), list(range(1, 2 * count, 2))]
