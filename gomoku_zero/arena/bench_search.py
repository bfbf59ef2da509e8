"""How fast `alphabeta` searches, and how much its pruning saves."""

from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import Any

from gomoku_zero.arena.openings import rough_openings
from gomoku_zero.game.game import Game
from gomoku_zero.game.rules import DEFAULT_SIZE, Rule
from gomoku_zero.players.player import Analysis, Player
from gomoku_zero.players.spec import make_player
from gomoku_zero.search.alphabeta.moves import is_threatened

DEPTHS = (4, 6, 8, 10)
PRUNING_DEPTH = 5
_STONES = 16
_OPENINGS_PER_POSITION = 6  # most games of a shallow search are decided within a few more moves


def alphabeta_figures(positions: int = 9, depths: tuple[int, ...] = DEPTHS) -> dict[str, Any]:
    """Figures over seeded middle games in which the deepest search finds no win for either side.

    `depth_ms` maps a depth to the median time to complete it, the shallower ones included.
    Node counts are totals, and the same on every machine.
    """
    deepest = make_player(f"alphabeta:depth={max(depths)}")
    searches = ((game, _each_depth(deepest, game)) for game in _middle_games(positions))
    undecided = dict(islice(((g, s) for g, s in searches if abs(s[-1].value) < 1), positions))
    runs = list(undecided.values())
    pruned = [make_player(f"alphabeta:depth={PRUNING_DEPTH}").analyse(game) for game in undecided]
    plain = make_player(f"alphabeta:depth={PRUNING_DEPTH},prune=off")
    unpruned = [plain.analyse(game) for game in undecided]
    return {
        "positions": len(runs),
        "depth_ms": {d: 1000 * median(run[d - 1].seconds for run in runs) for d in depths},
        "nodes_per_second": sum(r[-1].nodes for r in runs) / sum(r[-1].seconds for r in runs),
        "pruning_depth": PRUNING_DEPTH,
        "nodes_with_pruning": sum(each.nodes for each in pruned),
        "nodes_without_pruning": sum(each.nodes for each in unpruned),
        "same_scores": [each.score for each in pruned] == [each.score for each in unpruned],
    }


def _each_depth(player: Player, game: Game) -> list[Analysis]:
    reports: list[Analysis] = []
    player.analyse(game, on_progress=reports.append)
    return reports


def _middle_games(wanted: int) -> Iterator[Game]:
    """Positions of 16 stones or a few more, with no threat that narrows the mover's choice."""
    player = make_player("alphabeta:depth=4")
    for game in rough_openings(_OPENINGS_PER_POSITION * wanted, DEFAULT_SIZE, Rule.FREESTYLE):
        while game.result is None and (len(game.moves) < _STONES or is_threatened(game.board())):
            game.play(player.analyse(game).move)
        if game.result is None:
            yield game
