"""Making the opening book: `python -m gomoku_zero.arena.tuning.book` rewrites the shipped one."""

import sys
from collections.abc import Iterator
from itertools import product
from typing import Any

import tomli_w

from gomoku_zero.files import write_whole
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point, format_moves
from gomoku_zero.game.rules import DEFAULT_SIZE, Rule
from gomoku_zero.game.symmetry import SYMMETRIES
from gomoku_zero.players.book import BOOK_FILE, FORMAT_VERSION, Position, position_after, turned
from gomoku_zero.players.classical import tuned_weights
from gomoku_zero.search.alphabeta.searcher import Searcher, Settings
from gomoku_zero.search.stop import Stop

_NODES = 1_000_000


def book_openings(size: int) -> Iterator[list[Point]]:
    """The centre, the 5 replies within two of it, and the 26 classic openings of three stones."""
    middle = size // 2
    centre = (middle, middle)

    def around(reach: int) -> list[Point]:
        side = range(middle - reach, middle + reach + 1)
        return [(x, y) for x, y in product(side, side) if (x, y) != centre]

    openings = [[centre], *([centre, reply] for reply in around(2))]
    openings += [[centre, *two] for two in product(around(1), around(2)) if two[0] != two[1]]
    seen: set[Position] = set()
    for moves in openings:
        if position_after(moves) not in seen:
            seen.update(position_after(turned(moves, each, size)) for each in range(SYMMETRIES))
            yield moves


def make_book(size: int, nodes: int) -> str:
    """The text of a book for all rules, from `classical` searching `nodes` in each position."""
    weights = tuned_weights()
    searcher = Searcher(Settings(weights, weights.width, nodes=nodes, selective=True))
    book: dict[str, Any] = {"format_version": FORMAT_VERSION, "size": size, "nodes": nodes}
    for rule, moves in product(Rule, book_openings(size)):
        print(rule, format_moves(moves, size), file=sys.stderr)
        *_, outcome = searcher.deepen(Game.from_moves(moves, size, rule), Stop())
        best = outcome.lines[0]
        book.setdefault(rule.value, {})[format_moves(moves, size, "")] = {
            "line": format_moves(best.line, size),
            "value": round(best.value, 3),
            "score": best.score,
            "depth": outcome.depth,
        }
    return tomli_w.dumps(book)


if __name__ == "__main__":
    write_whole(BOOK_FILE, make_book(DEFAULT_SIZE, _NODES))
