"""The players that clients may name, kept between requests because making one is slow."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gomoku_zero.errors import GomokuError, SettingError
from gomoku_zero.evaluation.model import MODEL_NAME, load_model
from gomoku_zero.frontends.web import limits
from gomoku_zero.frontends.web.schemas import PLAYERS
from gomoku_zero.game.game import Game
from gomoku_zero.game.rules import Rule
from gomoku_zero.players.player import Player
from gomoku_zero.players.spec import make_player

SHIPPED = "built-in"

_Key = tuple[str, Path | None, Rule, int]  # a player's name, its model, and what it is prepared for


class Roster:
    def __init__(self, models: Sequence[Path]) -> None:
        self._paths: dict[str, Path | None] = {}
        self.models: dict[str, Rule | None] = {}  # what each plays; None for every rule
        for path in models:
            name = self._free_name(path)
            self._paths[name], self.models[name] = path.resolve(), load_model(path).info.rule
        self._paths[SHIPPED] = self.models[SHIPPED] = None
        self._idle: list[tuple[_Key, Player]] = []  # longest unused first
        self._lock = threading.Lock()
        self._making = threading.Lock()  # making a player may compile, which is for one thread

    def check(self, name: str, model: str | None) -> None:
        if name not in PLAYERS:
            choices = ", ".join(PLAYERS)
            raise SettingError(f"unknown player {name!r:.40}; give just a name from {choices}")
        if model is not None and model not in self.models:
            raise SettingError(f"unknown model {model!r:.40}; choose from {', '.join(self.models)}")

    @contextmanager
    def borrow(self, name: str, model: str | None, game: Game) -> Iterator[Player]:
        """A player that is ready for `game`, and that no other thread is using."""
        self.check(name, model)
        path = self._paths[model or next(iter(self._paths))]
        key = (name, path, game.rule, game.size)
        try:
            player = self._take(key) or self.make(name, game, path)
            yield player
        except GomokuError as error:
            raise type(error)(self.without_paths(str(error))) from None
        self._keep(key, player)

    def make(self, spec: str, game: Game, model: Path | None = None) -> Player:
        """A new player, from a spec that the server wrote itself."""
        with self._making:
            player = make_player(spec, model=model)
            player.prepare(game)
        return player

    def without_paths(self, text: str) -> str:
        """Clients know a model by its name, and need not learn where it is kept."""
        for name, path in self._paths.items():
            if path is not None:
                text = text.replace(str(path / MODEL_NAME), name).replace(str(path), name)
        return text

    def _take(self, key: _Key) -> Player | None:
        with self._lock:
            for index in reversed(range(len(self._idle))):
                if self._idle[index][0] == key:
                    return self._idle.pop(index)[1]
        return None

    def _keep(self, key: _Key, player: Player) -> None:
        with self._lock:
            self._idle.append((key, player))
            if len(self._idle) > limits.IDLE_PLAYERS:
                self._idle.pop(0)[1].close()

    def _free_name(self, path: Path) -> str:
        """A run directory's name, also for the model.onnx in it; or else the file's."""
        path = path.resolve()
        name = stem = path.parent.name if path.name == MODEL_NAME else path.name
        copies = 1
        while name in self.models or name == SHIPPED:
            copies += 1
            name = f"{stem} ({copies})"
        return name
