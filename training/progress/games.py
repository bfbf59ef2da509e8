"""What self-play's games are like: figures for the metrics, and a sample of them as SGF."""

import numpy as np

from gomoku_zero.arena.metrics import Metrics
from gomoku_zero.game.board import point_at
from gomoku_zero.game.game import Game
from gomoku_zero.game.records import GameRecord, save_games
from selfplay.workers.worker import FinishedGames, Logs
from training.config import Config
from training.directory import RunDirectory

_GAMES_PER_ITERATION = 2
_ENDINGS = "The game was cut short.", "No five can be made any more."


class GameSample:
    """Of one iteration at a time."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._logs: list[Logs] = []
        self._player = ""

    def add(self, finished: FinishedGames) -> None:
        if finished.games:
            self._logs.append(finished.logs)
            is_network = finished.version is not None
            self._player = f"step {finished.version}" if is_network else "pattern evaluator"

    def figures(self) -> Metrics:
        """A game that was cut short is no draw, and counts with the moves that it had."""
        if not self._logs:
            return {}
        lengths, drawn = (
            np.concatenate([each[key] for each in self._logs]) for key in ("length", "drawn")
        )
        return {
            "game_length": round(float(lengths.mean()), 2),
            "draw_share": round(float(drawn.mean()), 4),
        }

    def save(self, run: RunDirectory, iteration: int) -> None:
        """Write the newest games, and start on the next iteration."""
        logs = [log for newest in self._logs[-1:] for log in newest[-_GAMES_PER_ITERATION:]]
        self._logs = []
        for number, log in enumerate(logs, _GAMES_PER_ITERATION * iteration):
            moves = [point_at(cell) for cell in log["moves"][: log["length"]].tolist()]
            game = Game.from_moves(moves, *self._config.game)
            comment = f"Self-play. The first {log['opening']} moves were given."
            comment += "" if game.result else f" {_ENDINGS[int(log['drawn'])]}"
            save_games(
                run.game(number),
                [GameRecord(game, self._player, self._player, comment=comment)],
                force=True,
            )
        run.thin_games()
