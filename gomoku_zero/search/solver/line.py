"""From a finished proof to one line of play that a person can follow."""

from gomoku_zero.errors import IllegalMoveError
from gomoku_zero.game.board import (
    NO_CELL,
    Board,
    cell_at,
    next_threat,
    pass_turn,
    place,
    point_at,
)
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.game.patterns import Threat
from gomoku_zero.game.rules import Colour
from gomoku_zero.search.fours import FoursSearch, win_by_fours
from gomoku_zero.search.solver.graph import NO_NODE, ROOT, Graph
from gomoku_zero.search.solver.moves import QUICK_FOURS


def main_line(game: Game, graph: Graph, attacker: Colour) -> list[Point]:
    """The proof's fastest attack against its longest defence, up to the five or the foul."""
    end, node = game.copy(), graph.nodes[ROOT]
    while node.edge_count:
        edges = (graph.edges[node.first_edge + index] for index in range(node.edge_count))
        children = {edge.move: graph.nodes[edge.child] for edge in edges if edge.child != NO_NODE}
        if end.to_move is attacker:
            wins = (move for move, child in children.items() if child.to_fail == 0)
            move = min(wins, key=lambda move: children[move].plies)
        else:
            move = max(children, key=lambda move: children[move].plies)
        end.play(point_at(move))
        node = children[move]
    _finish(end, attacker)
    return _without_idle_fours(end, len(game.moves), attacker)


def _finish(game: Game, attacker: Colour) -> None:
    """Play out the win by fours that ends each branch of a proof."""
    board, fours = game.board(), FoursSearch.new()
    if game.to_move is not attacker:  # every defence is a foul
        pass_turn(board)
    plies = win_by_fours(board, fours, QUICK_FOURS)
    line = [point_at(cell) for cell in fours.line[: max(plies - 2, 0)]]
    if game.to_move is not attacker and line:
        game.play(game.legal_moves()[0])
    for point in line:
        if game.result is None:
            game.play(point)
    while game.result is None:  # the block, and the five if that was no foul
        board = game.board()
        colour = board.to_move if game.to_move is attacker else 1 - board.to_move
        game.play(point_at(next_threat(board, colour, Threat.FIVE, NO_CELL)))


def _without_idle_fours(end: Game, start: int, attacker: Colour) -> list[Point]:
    """The moves from `start` on, less each of the closing fours that the rest can do without."""
    position, rest = end.copy(), list[Point]()
    while len(position.moves) > start:
        rest.insert(0, position.undo())
        if position.to_move is attacker and _wins_by_force(position, rest[2:]):
            del rest[:2]
    return rest


def _wins_by_force(position: Game, line: list[Point]) -> bool:
    """Whether the mover wins by `line`, in which every reply has to block a five."""
    game, board = position.copy(), position.board()
    for ply, point in enumerate(line):
        if ply % 2 and not _must_block(board, point):
            return False
        try:
            game.play(point)
        except IllegalMoveError:  # the game has ended early
            return False
        place(board, cell_at(*point))
    return game.result == position.to_move.value


def _must_block(board: Board, point: Point) -> bool:
    blocks = board.threats[1 - board.to_move, cell_at(*point)] == Threat.FIVE
    return bool(blocks and not board.threat_counts[board.to_move, Threat.FIVE])
