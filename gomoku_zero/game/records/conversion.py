"""Converting a file or a folder of records. One bad file does not stop the others."""

import os
from collections.abc import Iterator
from pathlib import Path

from gomoku_zero.errors import FileError, SettingError
from gomoku_zero.game.records.formats import (
    FORMATS,
    check_format,
    format_games,
    format_of,
    load_games,
    save_games,
)
from gomoku_zero.game.records.record import GameRecord, RecordError


class Conversion:
    """`target` is one file for all the games if its name has a suffix, and otherwise a folder.
    A PSQ file holds one game, so several become `name-1.psq`, `name-2.psq` and so on.
    """

    def __init__(
        self, source: Path, target: Path, format: str | None, rule: str | None, size: int | None
    ) -> None:
        self._source, self._target, self._rule, self._size = source, target, rule, size
        self._to_folder = os.path.isdir(target) or not target.suffix  # noqa: PTH112
        asked = format and check_format(format.lower().lstrip("."))
        self._format = (asked or "sgf") if self._to_folder else format_of(target)
        if asked and asked != self._format:
            raise SettingError(f"--to {asked} does not fit the name {target}; leave --to out")
        self._inputs = _record_files(source)
        self._taken = {_identity(path): "an input" for path in self._inputs}
        self.written: list[Path] = []
        self.losses: list[str] = []
        self.games = self.failures = 0

    def run(self) -> Iterator[FileError]:
        """Convert, and yield what is wrong with each file that fails."""
        collected: list[GameRecord] = []
        for path in self._inputs:
            try:
                records = self._read(path)
                if self._to_folder:
                    name = (
                        Path(path.name) if path == self._source else path.relative_to(self._source)
                    )
                    self._write(self._target / name.with_suffix(f".{self._format}"), records)
                else:
                    collected += records
            except FileError as error:
                self.failures += 1
                yield error
        if collected:
            self._write(self._target, collected)

    def _read(self, path: Path) -> list[GameRecord]:
        records = load_games(path, self._rule, self._size)
        try:
            for record in records:
                format_games([record], self._format)
        except RecordError as error:
            raise RecordError(f"{path}: {error}") from None
        return records

    def _write(self, path: Path, records: list[GameRecord]) -> None:
        files = {path: records}
        if self._format == "psq" and len(records) > 1:
            files = {path.with_stem(f"{path.stem}-{n}"): [r] for n, r in enumerate(records, 1)}
        for file in files:
            if owner := self._taken.get(_identity(file)):
                raise RecordError(f"will not overwrite {file}, which is {owner}; use another name")
        for file, games in files.items():
            self.losses += [lost for lost in save_games(file, games) if lost not in self.losses]
            self._taken[_identity(file)] = "the output of another file"
            self.written.append(file)
            self.games += len(games)


def _record_files(source: Path) -> list[Path]:
    if not os.path.isdir(source):  # noqa: PTH112
        return [source]
    files = [
        path
        for path in sorted(source.rglob("[!.]*"))
        if path.suffix.lower()[1:] in FORMATS and not path.is_dir()
    ]
    if not files:
        raise RecordError(f"{source} holds no .sgf, .psq or .txt file; check the path")
    return files


def _identity(path: Path) -> object:
    """The same for two names of one file, as where letter case does not count."""
    try:
        status = path.stat()
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
