"""`pbrain-gomoku-zero`: any of our players as an engine for Gomocup managers and Yixin-Board."""

import os
import sys
from time import perf_counter
from typing import Annotated

import typer

from gomoku_zero.frontends.command import new_app, run, start_engine
from gomoku_zero.native.heap import return_freed_memory

_LAUNCHED = perf_counter() - 0.15  # about what Python and the imports above have taken


def brain(
    player: Annotated[str, typer.Option(help="The player spec.")] = "hard",
    compile_only: Annotated[
        bool, typer.Option("--compile", help="Compile the player and exit. Do this once, first.")
    ] = False,
) -> None:
    """Speak the Gomocup protocol, and Yixin-Board's extension of it, on standard input and output.

    \b
    Examples:
      pbrain-gomoku-zero --compile
      pbrain-gomoku-zero --player classical
      pbrain-gomoku-zero --player net:model=runs/quick-freestyle-15
    """
    return_freed_memory()
    start_engine()
    from gomoku_zero.native.lean import load_lean

    load_lean()
    from gomoku_zero.frontends.brain.inbox import Inbox
    from gomoku_zero.frontends.brain.protocol import Brain
    from gomoku_zero.frontends.brain.thinker import Thinker
    from gomoku_zero.game.rules import DEFAULT_SIZE, MIN_SIZE
    from gomoku_zero.players.spec import make_player

    with make_player(player) as engine:
        thinker = Thinker(engine, player)
        if compile_only:
            thinker.warm_up(DEFAULT_SIZE)
            thinker.warm_up(MIN_SIZE)  # where a level plays without a network
            print("Compiled and ready.", file=sys.stderr)
            return
        thinker.clock.charge(perf_counter() - _LAUNCHED)
        inbox, session = Inbox.from_standard_input(), Brain(thinker, _send)
        thinker.dismissed, thinker.told_to_stop = inbox.closed, inbox.stop_is_waiting
        for line in inbox:
            for answer in session.answer(line):
                _send(answer)
    os._exit(0)  # END means at once, and unloading the compiler can take a second


def _send(line: str) -> None:
    print(line, flush=True)


def main() -> None:
    app = new_app()
    app.command()(brain)
    run(app)
