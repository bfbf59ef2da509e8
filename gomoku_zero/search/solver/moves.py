"""The moves of the game that the solver plays: threats for one side, defences for the other."""

import math

import numpy as np

from gomoku_zero.game.board import (
    EMPTY,
    NO_CELL,
    Board,
    Cell,
    cell_at,
    count_threats,
    next_threat,
    pass_turn,
    pattern_at,
)
from gomoku_zero.game.fouls import is_foul
from gomoku_zero.game.patterns import Pattern, Threat
from gomoku_zero.native.compiled import Record, compiled
from gomoku_zero.search.fours import NO_WIN, FoursSearch, win_by_fours
from gomoku_zero.search.solver.defences import Zone, mark_defences
from gomoku_zero.search.solver.graph import INFINITE, Graph, Node, NodeId, add_edge, add_node

QUICK_FOURS = 20  # the budget of the quick search that runs at every node

# First guesses at the work of proving an attack, by what it makes. They order the search, and
# were fitted to forced wins from engine games.
_GUESS_BY_THREAT = {
    Threat.DOUBLE_TWO: 80,
    Threat.THREE: 60,
    Threat.THREE_PLUS: 10,
    Threat.DOUBLE_THREE: 5,
    Threat.FOUR: 80,
    Threat.FOUR_PLUS: 60,
    **dict.fromkeys([Threat.FOUR_THREE, Threat.OPEN_FOUR, Threat.FIVE], 10),
}
_GUESSES = np.array([_GUESS_BY_THREAT.get(threat, 0) for threat in Threat], np.float64)
_CLOSED_THREE, _OPEN_TWO = 450.0, 800.0  # alone
_BESIDE_CLOSED_TWO, _SPOILS_COUNTER_FOUR = 2 / 3, 1 / 8  # factors
_MOST_GUESS = 30_000  # which an edge still holds


class Attack(Record):
    colour: int
    fours_only: bool
    steps_left: int  # until the search pauses
    fours: FoursSearch
    zone: Zone


@compiled
def _guess(board: Board, cell: Cell, counter_fours: int) -> int:
    """The first guess for the attacker's move, or 0 if it builds too little to be tried.

    The defender can slip in its fours in any order, so each of them multiplies the proof.
    """
    threat = board.threats[board.to_move, cell]
    guess, factor = _GUESSES[threat], 1.0 + counter_fours
    if threat < Threat.FOUR:
        factor *= math.sqrt(factor)
    if board.threats[1 - board.to_move, cell] >= Threat.FOUR:
        factor *= _SPOILS_COUNTER_FOUR
    for direction in range(4):
        pattern = pattern_at(board, cell, board.to_move, direction)
        if pattern == Pattern.CLOSED_TWO:
            factor *= _BESIDE_CLOSED_TWO
        elif pattern >= Pattern.OPEN_TWO and not guess:
            guess = _OPEN_TWO if pattern == Pattern.OPEN_TWO else _CLOSED_THREE
    return math.ceil(min(guess * factor, _MOST_GUESS))


@compiled
def _add_block(board: Board, graph: Graph, weakest: int) -> None:
    block = next_threat(board, 1 - board.to_move, Threat.FIVE, NO_CELL)
    if board.threats[board.to_move, block] >= weakest and not is_foul(board, block, board.to_move):
        add_edge(graph, block, 1)


@compiled
def _add_attacks(board: Board, graph: Graph, weakest: int) -> None:
    counter_fours = count_threats(board, 1 - board.to_move, Threat.FOUR)
    for cell in range(cell_at(0, 0), cell_at(0, board.width)):
        if board.threats[board.to_move, cell] >= weakest:
            guess = _guess(board, cell, counter_fours)
            if guess and not is_foul(board, cell, board.to_move):
                add_edge(graph, cell, guess)


@compiled
def _add_defences(board: Board, graph: Graph, zone: Zone) -> None:
    """The likeliest to hold takes the point where the attacker would make the most."""
    for cell in range(cell_at(0, 0), cell_at(0, board.width)):
        is_defence = zone.marked[cell] and board.stones[cell] == EMPTY
        if is_defence and not is_foul(board, cell, board.to_move):
            threat = board.threats[1 - board.to_move, cell]
            add_edge(graph, cell, 1 + 2 * max(0, Threat.FOUR_THREE.value - threat))


@compiled
def _expand_attacker(board: Board, graph: Graph, attack: Attack, node: Node) -> None:
    weakest = Threat.FOUR.value if attack.fours_only else Threat.QUIET.value
    fives_against = board.threat_counts[1 - board.to_move, Threat.FIVE.value]
    node.plies = win_by_fours(board, attack.fours, QUICK_FOURS)
    if node.plies != NO_WIN:
        node.to_fail = INFINITE
    elif fives_against == 1:
        _add_block(board, graph, weakest)
    elif fives_against == 0:
        _add_attacks(board, graph, weakest)


@compiled
def _expand_defender(board: Board, graph: Graph, attack: Attack, node: Node) -> None:
    """The attacker's move was a threat if a pass would now lose to fours."""
    if board.threat_counts[board.to_move, Threat.FIVE.value]:
        node.to_fail = INFINITE
        return
    pass_turn(board)
    plies = win_by_fours(board, attack.fours, QUICK_FOURS)
    pass_turn(board)
    node.plies = plies + 1
    if plies == NO_WIN:
        node.to_fail = INFINITE
    elif plies == 1:
        _add_block(board, graph, Threat.QUIET)
    else:
        mark_defences(board, attack.zone, attack.fours, plies)
        _add_defences(board, graph, attack.zone)


@compiled
def expand(board: Board, graph: Graph, attack: Attack) -> NodeId:
    """Add the position with its moves. A side that is left without any has failed."""
    index = add_node(graph, board.key)
    if board.to_move == attack.colour:
        _expand_attacker(board, graph, attack, graph.nodes[index])
    else:
        _expand_defender(board, graph, attack, graph.nodes[index])
    return index
