"""`gomoku-zero solve`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from gomoku_zero.frontends.command import JsonOption, start_engine
from gomoku_zero.frontends.position import (
    AfterOption,
    FileRuleOption,
    FileSizeOption,
    PositionArgument,
    print_board,
    read_position,
    refuse_if_over,
    think,
)
from gomoku_zero.game.notation import point_name

if TYPE_CHECKING:
    from gomoku_zero.game.game import Game
    from gomoku_zero.search.solver import Proof


def solve(
    position: PositionArgument,
    seconds: Annotated[float, typer.Option(help="The longest time to search.")] = 5.0,
    fours_only: Annotated[
        bool, typer.Option("--fours-only", help="Attack with continuous fours alone.")
    ] = False,
    rule: FileRuleOption = None,
    size: FileSizeOption = None,
    after: AfterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Prove a forced win for the side to move, and show its line on the board.

    The answer is win (against every defence), none (searched out) or unknown (out of time).

    \b
    Examples:
      gomoku-zero solve h8 a1 i8 a15 j9 o1 j10 o15
      gomoku-zero solve puzzle.sgf --rule renju --fours-only
      gomoku-zero solve game.psq --after 30 --seconds 10 --json
    """
    start_engine()
    game = read_position(position, rule, size, after).game
    refuse_if_over(game, "")
    from gomoku_zero.search import solver

    proof = think(lambda stop: solver.solve(game, seconds, fours_only, stop))
    if as_json:
        print(json.dumps(proof.as_json(game.size), indent=2))
        return
    print_board(game, proof.line)
    print(f"{proof.status}: {_in_words(game, proof, fours_only)}")
    print(f"{proof.nodes:,} positions in {proof.seconds:.2f} s")


def _in_words(game: "Game", proof: "Proof", fours_only: bool) -> str:
    mover, means = game.to_move.capitalize(), "continuous fours" if fours_only else "threats"
    if proof.status == "win":
        ending = "with five in a row" if len(proof.line) % 2 else "by forcing a foul"
        moves = (f"{n}.{point_name(point, game.size)}" for n, point in enumerate(proof.line, 1))
        return f"{mover} wins {ending}. Odd numbers are {mover}'s moves.\n{' '.join(moves)}"
    if proof.status == "none":
        return f"{mover} has no win by {means}."
    advice = "Its memory is full." if proof.out_of_memory else "Try more --seconds."
    return f"the search neither found a win by {means} for {mover} nor ruled one out. {advice}"
