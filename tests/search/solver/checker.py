"""Checks claims of a forced win by the slow rules alone. The solver only suggests the attacker's
moves; the defender tries every empty point.
"""

from dataclasses import dataclass
from itertools import product

from gomoku_zero import Game, solve
from tests.reference import DIRECTIONS, empty_in_line, is_forbidden, makes_five, stones_of


@dataclass(frozen=True)
class Position:
    stones: dict
    size: int
    rule: str
    attacker: str
    fives: dict  # for each colour, the points that would win

    @classmethod
    def of(cls, game, attacker=None):
        stones, rule = stones_of(game), game.rule
        fives = {
            colour: {p for p in game.empty_points() if makes_five(stones, p, colour, rule)}
            for colour in ("black", "white")
        }
        return cls(stones, game.size, rule, attacker or game.to_move, fives)

    @property
    def defender(self):
        return "white" if self.attacker == "black" else "black"

    def empty(self):
        return [p for p in product(range(self.size), repeat=2) if p not in self.stones]

    def allows(self, p, colour):
        has_fouls = self.rule == "renju" and colour == "black"
        return p not in self.stones and not (has_fouls and is_forbidden(self.stones, p, self.size))

    def after(self, p, colour):
        stones = {**self.stones, p: colour}
        fives = {side: points - {p} for side, points in self.fives.items()}
        near = {q for d in DIRECTIONS for q in empty_in_line(stones, p, d, self.size)}
        fives[colour] = {
            q for q in near | fives[colour] if makes_five(stones, q, colour, self.rule)
        }
        return Position(stones, self.size, self.rule, self.attacker, fives)

    def suggestion(self):
        """The solver's line for the attacker, as if it were to move."""
        black, white = ([p for p in self.stones if self.stones[p] == c] for c in ("black", "white"))
        return solve(Game.from_stones(black, white, self.attacker, self.rule, self.size), 30).line


def fours_win(position, choices):
    """Whether the attacker wins by fours, trying the points `choices(depth)` at each depth."""

    def wins(position, depth):
        attacker, defender = position.attacker, position.defender
        if position.fives[attacker]:
            return True
        for four in choices(depth):
            if four in position.stones:
                continue
            after = position.after(four, attacker)
            if not after.fives[attacker] or after.fives[defender]:
                continue
            if not position.allows(four, attacker):
                continue
            block = min(after.fives[attacker])
            if not after.allows(block, defender) or wins(after.after(block, defender), depth + 1):
                return True
        return False

    return wins(position, 0)


def these_fours_win(position, line):
    return fours_win(position, lambda depth: line[2 * depth : 2 * depth + 1])


def any_fours_win(position):
    points = position.empty()
    return fours_win(position, lambda depth: points)


def attack_holds(position, line):
    """Whether the first move of `line` wins against every defence."""
    if these_fours_win(position, line):
        return True
    if not line or not position.allows(line[0], position.attacker):
        return False
    position = position.after(line[0], position.attacker)
    if position.fives[position.defender] or not position.empty():
        return False
    threat = position.suggestion()
    for defence in position.empty():
        if position.allows(defence, position.defender):
            after = position.after(defence, position.defender)
            if not (these_fours_win(after, threat) or attack_holds(after, after.suggestion())):
                return False
    return True
