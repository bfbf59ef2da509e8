"""The eight symmetries of the board. Everything that turns a position goes through here."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.game.notation import Point

SYMMETRIES = 8


@cache
def symmetry_table(size: int) -> NDArray[np.int64]:
    """[symmetry, y * size + x] -> where that point goes, likewise. Symmetry 0 moves nothing."""
    grid = np.arange(size * size, dtype=np.int64).reshape(size, size)
    return np.stack(
        [np.rot90(side, turns).ravel() for side in (grid, grid.T) for turns in range(4)]
    )


def transform_point(point: Point, symmetry: int, size: int) -> Point:
    y, x = divmod(int(symmetry_table(size)[symmetry, point[1] * size + point[0]]), size)
    return x, y


def inverse(symmetry: int) -> int:
    """The symmetry that turns the board back. Only the two quarter turns are not their own."""
    return {1: 3, 3: 1}.get(symmetry, symmetry)
