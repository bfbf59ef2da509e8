import numpy as np

from gomoku_zero.compiled import FloatRows, compiled
from gomoku_zero.lanes import (
    LANES,
    added_up,
    aligned,
    filled,
    if_positive,
    larger,
    load,
    spread,
    store,
)


@compiled
def every_operation(rows: FloatRows) -> float:
    lanes = larger(load(rows, 0, 3) * spread(rows, 1, 5) + filled(0.5), load(rows, 1, 1))
    lanes = if_positive(load(rows, 0, 0), lanes)
    store(rows, 2, 2, lanes)
    return added_up(lanes)


def test_lanes_compute_what_numpy_does_and_touch_nothing_else():
    rows = np.random.default_rng(0).normal(size=(3, LANES + 5)).astype(np.float32)
    expected = rows.copy()
    lanes = np.maximum(rows[0, 3 : 3 + LANES] * rows[1, 5] + 0.5, rows[1, 1 : 1 + LANES])
    lanes = np.where(rows[0, :LANES] > 0, lanes, 0)
    expected[2, 2 : 2 + LANES] = lanes
    np.testing.assert_allclose(every_operation(rows), lanes.sum(), atol=1e-5)
    np.testing.assert_allclose(rows, expected, atol=1e-6)


def test_an_aligned_copy_starts_on_a_cache_line():
    for count in range(1, 40):
        copy = aligned(np.arange(2 * count).reshape(count, 2).T)
        assert (copy.ctypes.data % 64, copy.flags.c_contiguous) == (0, True)
        assert copy.tolist() == [list(range(0, 2 * count, 2)), list(range(1, 2 * count, 2))]
