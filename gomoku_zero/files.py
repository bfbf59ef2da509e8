"""Reading files however they were saved, and writing them whole or not at all."""

import codecs
import os
import time
import tomllib
from pathlib import Path
from typing import Any

from gomoku_zero.errors import FileError

MIB = 1 << 20
PARTIAL_SUFFIX = ".partial"


def read_bytes(path: Path, limit: int) -> bytes:
    """The file's content; one of more than `limit` bytes is refused."""
    try:
        with path.open("rb") as file:
            data = b"" if (large := path.stat().st_size > limit) else file.read(limit + 1)
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise FileError(f"cannot read {path}: {cause}; check the path") from None
    if large or len(data) > limit:
        raise FileError(f"{path} is larger than the limit of {limit / MIB:g} MiB for such a file")
    return data


def decode(data: bytes) -> str:
    """UTF-8, or UTF-16 with its byte-order mark, or else Windows-1252; lines end in LF."""
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if marked else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = MIB) -> str:
    return decode(read_bytes(path, limit))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(f"{path} is not valid TOML: {error}") from None


def write_whole(path: Path, data: bytes | str) -> None:
    """Replace `path` in one step: after a crash or a full disk it holds the old or the new."""
    partial = path.with_name(f"{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(data.encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
            _replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from None


def _replace(source: Path, target: Path) -> None:
    """Windows refuses while another program reads the target, so wait a little for that."""
    for _ in range(20):
        try:
            source.replace(target)
        except PermissionError:
            time.sleep(0.05)
        else:
            return
    source.replace(target)
