"""The players that clients may name, kept between requests because making one is slow."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gomoku_zero.errors import GomokuError, SettingError
from gomoku_zero.frontends.web import limits
from gomoku_zero.frontends.web.schemas import PLAYERS
from gomoku_zero.players.player import Player
from gomoku_zero.players.spec import make_player

SHIPPED = "built-in"


class Roster:
    def __init__(self, models: Sequence[Path]) -> None:
        self._models: dict[str, Path | None] = {}
        for path in models:
            self._models[self._free_name(path)] = path
        self._models[SHIPPED] = None
        self._idle: list[tuple[tuple[str, Path | None], Player]] = []  # longest unused first
        self._lock = threading.Lock()
        self._making = threading.Lock()  # making a player may compile, which is for one thread

    @property
    def models(self) -> list[str]:
        return list(self._models)

    def check(self, name: str, model: str | None) -> None:
        if name not in PLAYERS:
            choices = ", ".join(PLAYERS)
            raise SettingError(f"unknown player {name!r:.40}; give just a name from {choices}")
        if model is not None and model not in self._models:
            raise SettingError(f"unknown model {model!r:.40}; choose from {', '.join(self.models)}")

    @contextmanager
    def borrow(self, name: str, model: str | None) -> Iterator[Player]:
        """A player that no other thread is using."""
        self.check(name, model)
        key = (name, self._models[model or self.models[0]])
        try:
            player = self._take(key) or self.make(*key)
            yield player
        except GomokuError as error:
            raise type(error)(self.without_paths(str(error))) from None
        self._keep(key, player)

    def make(self, spec: str, model: Path | None = None) -> Player:
        """A new player, from a spec that the server wrote itself."""
        with self._making:
            return make_player(spec, model=model)

    def without_paths(self, text: str) -> str:
        """Clients know a model by its name, and need not learn where it is kept."""
        for name, path in self._models.items():
            if path is not None:
                text = text.replace(str(path.resolve()), name).replace(str(path), name)
        return text

    def _take(self, key: tuple[str, Path | None]) -> Player | None:
        with self._lock:
            for index in reversed(range(len(self._idle))):
                if self._idle[index][0] == key:
                    return self._idle.pop(index)[1]
        return None

    def _keep(self, key: tuple[str, Path | None], player: Player) -> None:
        with self._lock:
            self._idle.append((key, player))
            if len(self._idle) > limits.IDLE_PLAYERS:
                self._idle.pop(0)[1].close()

    def _free_name(self, path: Path) -> str:
        """A run directory's name, also for the model.onnx in it; or else the file's."""
        path = path.resolve()
        name = stem = path.parent.name if path.name == "model.onnx" else path.name
        copies = 1
        while name in self._models or name == SHIPPED:
            copies += 1
            name = f"{stem} ({copies})"
        return name
