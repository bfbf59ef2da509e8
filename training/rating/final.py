"""The morning's answer: model.onnx at equal time against `alphabeta` and the shipped model."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gomoku_zero.arena.elo import Tally
from gomoku_zero.evaluation.model import Model
from gomoku_zero.game.game import Game
from gomoku_zero.game.rules import DEFAULT_CONNECT
from gomoku_zero.players.network import NetPlayer, shipped_model
from gomoku_zero.players.spec import make_player
from gomoku_zero.processes import usable_cores
from training import clock
from training.rating.matches import mover, opening, play_both_colours

Result = dict[str, Any]  # of one match, as metrics.jsonl holds it

_WANTED_GAMES, _MOST_GAMES = 100, 400
_MOVES_PER_GAME = 30
_SHORTEST_MS, _LONGEST_MS = 10, 100
_SHORTEST_SECONDS = 2.0  # less would not give one game's worth after setting up


def final_matches(
    model: Model, empty: Game, seconds: float, interrupted: threading.Event
) -> list[Result]:
    """The longer the run, the longer each move may take. Call this when nothing else runs."""
    if interrupted.is_set():
        return []
    opponents = ["alphabeta", "shipped"] if empty.connect == DEFAULT_CONNECT else ["alphabeta"]
    threads = min(len(opponents), usable_cores())
    seconds *= threads / len(opponents)
    fitting_ms = 1000 * seconds / (_WANTED_GAMES * _MOVES_PER_GAME)
    ms = round(min(_LONGEST_MS, max(_SHORTEST_MS, fitting_ms)))

    def play(name: str) -> Result:
        if name == "shipped" and model.info == shipped_model(empty.rule).info:
            return {"opponent": name, "games": 0, "same_network": True}
        tally, started = Tally(), clock.now()
        if seconds >= _SHORTEST_SECONDS:
            ours = NetPlayer(model, ms, None, seed=0)
            theirs = make_player(f"{'net' if name == 'shipped' else name}:ms={ms}", seed=0)
            while tally.games < _MOST_GAMES and not interrupted.is_set():
                tally += play_both_colours(
                    mover(ours), mover(theirs), opening(tally.games // 2, empty.kind)
                )
                if (clock.now() - started) * (1 + 2 / tally.games) > seconds:
                    break
        figures = {
            key: round(getattr(tally, key), 4) for key in ("score", "elo", "elo_low", "elo_high")
        }
        return {
            "opponent": name,
            "games": tally.games,
            "ms": ms,
            **(figures if tally.games else {}),
        }

    with ThreadPoolExecutor(threads) as pool:  # the searches release the GIL
        return list(pool.map(play, opponents))
