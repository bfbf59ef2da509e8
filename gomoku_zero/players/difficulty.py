"""`easy`, `medium` and `hard`: a network where one fits the game, else the pattern engine."""

from dataclasses import dataclass

from gomoku_zero.evaluation.model import SHIPPED_MODEL, Model, load_model
from gomoku_zero.game.game import Game
from gomoku_zero.game.rules import Rule
from gomoku_zero.players.network import NetPlayer
from gomoku_zero.players.options import Options
from gomoku_zero.players.player import Analysis, Player, Request
from gomoku_zero.players.spec import make_player


@dataclass(frozen=True)
class _Level:
    playouts: int | None  # with a network
    fallback: str  # without one


_LEVELS = {
    "easy": _Level(playouts=1, fallback="alphabeta:depth=1"),
    "medium": _Level(playouts=24, fallback="alphabeta:depth=4"),
    "hard": _Level(playouts=None, fallback="classical"),
}


class DifficultyPlayer(Player):
    def __init__(
        self, level: _Level, model: Model | None, ms: float | None, seed: int | None
    ) -> None:
        self.ms = ms
        self._level, self._model, self._seed = level, model, seed
        self._chosen: tuple[Rule, int, Player] | None = None

    def prepare(self, game: Game) -> None:
        self._player(game).prepare(game)

    def describe(self, game: Game) -> str:
        model = self._fitting_model(game)
        if model is not None:
            return f"Playing with {model.describe()}."
        return (
            f"No trained model fits {game.rule} on {game.size} x {game.size}, so the pattern "
            "engine plays. Train one with train.py, and pass it as --model."
        )

    def choose(self, request: Request) -> Analysis:
        return self._player(request.game).choose(request)

    def _fitting_model(self, game: Game) -> Model | None:
        """The user's model, which must fit; or else the shipped one, if it does."""
        if self._model is not None:
            self._model.check_fits(game)
            return self._model
        if self._level.playouts is None and SHIPPED_MODEL.is_file():
            shipped = load_model(SHIPPED_MODEL)
            if (shipped.info.rule, shipped.info.size) == (game.rule, game.size):
                return shipped
        return None

    def _player(self, game: Game) -> Player:
        if self._chosen is None or self._chosen[:2] != (game.rule, game.size):
            model = self._fitting_model(game)
            if model is None:
                player = make_player(self._level.fallback, seed=self._seed)
            else:
                player = NetPlayer(model, self.ms, self._level.playouts, self._seed)
            self._chosen = (game.rule, game.size, player)
        return self._chosen[2]


def difficulty_player(options: Options) -> Player:
    path = options.path("model")
    model = None if path is None else load_model(path)
    return DifficultyPlayer(_LEVELS[options.name], model, options.ms(), options.seed)
