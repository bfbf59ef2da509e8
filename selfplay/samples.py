"""A sample: a position with what the search found there, packed into 284 bytes."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.evaluation.planes import Plane, PlaneBatch, Planes, new_planes
from gomoku_zero.game.board import BLACK, NO_CELL, Board, Cell, cell_at, last_move, point_at
from gomoku_zero.game.rules import MAX_SIZE
from gomoku_zero.game.symmetry import symmetry_table
from gomoku_zero.native.compiled import Array, FloatRows, Floats, Ints, Record, compiled, field

POLICY_MOVES = 24  # the likeliest; the policy target is scaled to sum to one over them
FULL_SHARE = 65535
NO_POINT = -1

Samples = NDArray[np.void]  # of `Sample.dtype`, as Python sees an `Array[Sample]`
_SymmetryTable = Annotated[NDArray[np.int64], np.int64, 2]


class Sample(Record):
    """Points are numbered y * size + x. This layout is stored in runs: see `training.replay`."""

    stones: NDArray[np.uint32] = field(np.uint32, 2, MAX_SIZE)  # [mover or opponent, y], bit x
    value: float = field(np.float32)  # the target, for the mover
    last_move: int = field(np.int16)
    black_to_move: bool
    searched: bool  # false where tactics chose the move
    points: NDArray[np.int16] = field(np.int16, POLICY_MOVES)
    shares: NDArray[np.uint16] = field(np.uint16, POLICY_MOVES)  # of `FULL_SHARE`, largest first
    draw: float = field(np.float32)  # the target for the chance of one


class Examples(NamedTuple):
    """Samples as the network takes them."""

    planes: PlaneBatch
    policies: FloatRows
    values: Floats
    draws: Floats


@compiled
def point_number(board: Board, cell: Cell) -> int:
    x, y = point_at(cell)
    return y * board.width + x


@compiled
def pack_position(board: Board, sample: Sample) -> None:
    """Start a sample: the position, and an empty policy."""
    for y in range(board.width):
        mine = theirs = 0
        for x in range(board.width):
            stone = board.stones[cell_at(x, y)]
            mine |= (stone == board.to_move) << x
            theirs |= (stone == 1 - board.to_move) << x
        sample.stones[0, y], sample.stones[1, y] = mine, theirs
    last = last_move(board)
    sample.last_move = NO_POINT if last == NO_CELL else point_number(board, last)
    sample.black_to_move = board.to_move == BLACK
    for slot in range(POLICY_MOVES):
        sample.points[slot] = sample.shares[slot] = 0


@compiled
def add_to_policy(sample: Sample, point: int, probability: float) -> None:
    share, slot = int(probability * FULL_SHARE), POLICY_MOVES - 1
    if share <= sample.shares[slot]:
        return
    while slot > 0 and sample.shares[slot - 1] < share:
        sample.points[slot], sample.shares[slot] = sample.points[slot - 1], sample.shares[slot - 1]
        slot -= 1
    sample.points[slot], sample.shares[slot] = point, share


@compiled
def _unpack_one(sample: Sample, turned: Ints, planes: Planes, policy: Floats) -> None:
    """Stones, last move and policy all go through the one mapping `turned`."""
    size = planes.shape[1]
    for y in range(size):
        for x in range(size):
            to_y, to_x = divmod(turned[y * size + x], size)
            planes[Plane.MOVER.value, to_y, to_x] = sample.stones[0, y] >> x & 1
            planes[Plane.OPPONENT.value, to_y, to_x] = sample.stones[1, y] >> x & 1
            planes[Plane.LAST_MOVE.value, to_y, to_x] = y * size + x == sample.last_move
            planes[Plane.COLOUR.value, to_y, to_x] = 1 if sample.black_to_move else -1
    total = 0
    for slot in range(POLICY_MOVES):
        total += sample.shares[slot]
    for slot in range(POLICY_MOVES):
        policy[turned[sample.points[slot]]] += sample.shares[slot] / total


@compiled
def _unpack_all(samples: Array[Sample], table: _SymmetryTable, turns: Ints, out: Examples) -> None:
    for index in range(len(samples)):
        _unpack_one(samples[index], table[turns[index]], out.planes[index], out.policies[index])
        out.values[index] = samples[index].value
        out.draws[index] = samples[index].draw


def unpack(samples: Samples, symmetries: Ints, size: int) -> Examples:
    """Each sample under its own symmetry."""
    count = len(samples)
    policies, values = np.zeros((count, size * size), np.float32), np.zeros(count, np.float32)
    examples = Examples(new_planes(count, size), policies, values, values.copy())
    _unpack_all(samples, symmetry_table(size), symmetries, examples)  # type: ignore[arg-type]
    return examples


def unpack_as_played(samples: Samples, size: int) -> Examples:
    return unpack(samples, np.zeros(len(samples), np.int64), size)


def are_sound(samples: Samples, size: int) -> bool:
    """Whether samples from a file are safe to unpack: compiled code checks no bounds."""
    points, values = samples["points"], samples["value"]
    on_board = ((points >= 0) & (points < size * size)).all()
    in_range = (np.abs([values, 2 * samples["draw"] - 1]) <= 1.001).all()
    return bool(on_board and in_range and samples["shares"][:, 0].all())
