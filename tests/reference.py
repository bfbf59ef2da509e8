"""The rules, written the slow and obvious way, for checking the compiled code against.

Stones are a dict from (x, y) to "black" or "white".
"""

import random

from gomoku_zero import Game
from gomoku_zero.game.notation import parse_point

DIRECTIONS = [(1, 0), (0, 1), (1, 1), (-1, 1)]
RULES = ["freestyle", "standard", "renju"]


def position(moves, size=15, rule="freestyle"):
    return Game.from_moves(moves, size, rule)


def point(name, size=15):
    return parse_point(name, size)


def stones_of(game):
    return {p: colour for colour in ("black", "white") for p in game.stones(colour)}


def row_through(stones, p, direction, colour):
    """The unbroken row that a stone of `colour` on `p` is part of."""
    row = {p}
    for sign in (1, -1):
        q = p
        while stones.get(q := (q[0] + sign * direction[0], q[1] + sign * direction[1])) == colour:
            row.add(q)
    return row


def is_winning_row(row, colour, rule):
    exact = rule == "standard" or (rule == "renju" and colour == "black")
    return len(row) == 5 or (len(row) > 5 and not exact)


def makes_five(stones, p, colour, rule):
    return any(is_winning_row(row_through(stones, p, d, colour), colour, rule) for d in DIRECTIONS)


def empty_in_line(stones, p, direction, size):
    line = [(p[0] + k * direction[0], p[1] + k * direction[1]) for k in range(-4, 5)]
    return [q for q in line if q not in stones and min(q) >= 0 and max(q) < size]


def fours_through(stones, p, direction, size):
    """Black's fours through the stone `p`, once for each point that completes them."""
    rows = {
        q: row_through(stones, q, direction, "black")
        for q in empty_in_line(stones, p, direction, size)
    }
    return [frozenset(row - {q}) for q, row in rows.items() if len(row) == 5 and p in row]


def is_forbidden(stones, p, size):
    if makes_five(stones, p, "black", "renju"):
        return False
    after = {**stones, p: "black"}
    if any(len(row_through(after, p, d, "black")) > 5 for d in DIRECTIONS):
        return True
    fours = {d: set(fours_through(after, p, d, size)) for d in DIRECTIONS}
    if sum(map(len, fours.values())) > 1:
        return True

    def straight_four_points(direction):
        for q in empty_in_line(after, p, direction, size):
            made = fours_through({**after, q: "black"}, p, direction, size)
            if len(made) == 2 and made[0] == made[1] and not makes_five(after, q, "black", "renju"):
                yield q

    threes = [
        points for d in DIRECTIONS if not fours[d] and (points := list(straight_four_points(d)))
    ]
    if len(threes) < 2:
        return False
    return sum(any(not is_forbidden(after, q, size) for q in points) for points in threes) > 1


def crowded_game(seed, size=15, rule="freestyle", moves=30):
    """An unfinished game of random moves, each near an earlier one of the same colour."""
    rng, game = random.Random(seed), Game(size, rule)
    anchor = (rng.randrange(size), rng.randrange(size))
    for _ in range(20 * moves):
        if len(game.moves) == moves:
            break
        x, y = rng.choice(game.stones(game.to_move) or [anchor])
        p = (x + rng.randint(-2, 2), y + rng.randint(-2, 2))
        if min(p) >= 0 and max(p) < size and game.stone_at(p) is None:
            game.play(p)
            if game.result is not None:
                game.undo()
    return game
