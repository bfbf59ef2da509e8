"""Reading and writing records in whichever format a file has."""

import codecs
import os
import re
from collections.abc import Sequence
from pathlib import Path

from gomoku_zero.files import MIB, decode, read_bytes, write_whole
from gomoku_zero.game.game import Game
from gomoku_zero.game.records.move_list import read_move_lists, write_move_lists
from gomoku_zero.game.records.psq import read_psq, write_psq
from gomoku_zero.game.records.record import MAX_GAMES, MAX_NODES, GameRecord, RecordError, Source
from gomoku_zero.game.records.sgf import read_sgf, write_sgf
from gomoku_zero.game.records.sgf_syntax import START
from gomoku_zero.game.rules import DEFAULT_SIZE, Rule, check_size, parse_rule

FORMATS = ("sgf", "psq", "txt")
MAX_BYTES = 8 * MIB


def load_games(
    path: str | Path, rule: str | None = None, size: int | None = None
) -> list[GameRecord]:
    """Every game in a PSQ, SGF or move-list file: at least one.

    `rule` overrides the file's own. `size` is for a file that states none.
    """
    return parse_games(read_bytes(Path(path), MAX_BYTES), str(path), rule, size)


def parse_games(
    data: bytes | str, name: str = "text", rule: str | None = None, size: int | None = None
) -> list[GameRecord]:
    """Like `load_games`, for content that errors call `name`. The content tells the format."""
    source = Source(
        name, None if rule is None else parse_rule(rule), None if size is None else check_size(size)
    )
    if len(data) > MAX_BYTES:
        raise RecordError(f"{name} is larger than the limit of {MAX_BYTES // MIB} MiB for a record")
    if isinstance(data, str):
        data = data.encode(errors="replace")
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode(data).encode()
    text = decode(data).rstrip("\x1a")  # the end-of-file mark of old Windows programs
    if re.match(r"\s*piskvorky", text, re.IGNORECASE):
        records = [read_psq(text, source)]
    elif START.search(data):
        records = read_sgf(data, source)
    elif name.lower().endswith(".psq") and re.match(r"(.*\n)?\s*+[0-9]+,", text):
        raise source.error(1, "a PSQ file starts with a line such as 'Piskvorky 15x15, 11:11, 0'")
    elif name.lower().endswith(".sgf") and "[" in text:
        raise source.error(1, "an SGF game starts with (; and none does here")
    else:
        records = read_move_lists(text, source)
    if not records:
        raise RecordError(f"{name} holds no game; give a PSQ file, an SGF file or a list of moves")
    return records


def load_position(position: str | Path, rule: str | None = None, size: int | None = None) -> Game:
    """The game after moves such as `h8i9g7`, or at the end of a file's first record."""
    return position_records(position, rule, size)[0].game


def position_records(position: str | Path, rule: str | None, size: int | None) -> list[GameRecord]:
    """The records that a `POSITION` argument stands for."""
    # Unlike Path.is_file, this does not fail on moves too long to be a file's name.
    is_file = os.path.isfile(position)  # noqa: PTH113
    if isinstance(position, Path) or is_file or re.search(r"[/\\]|\.[a-zA-Z]{2,4}$", position):
        return load_games(position, rule, size)
    moves = re.sub(r"(?<![a-zA-Z0-9])[0-9]{1,3}\.", " ", position)
    size = DEFAULT_SIZE if size is None else size
    return [GameRecord(Game.from_moves(moves, size, Rule.FREESTYLE if rule is None else rule))]


def format_games(records: Sequence[GameRecord], format: str) -> str:
    """The text of a file in one of `FORMATS`. `losses` tells what it leaves out."""
    check_format(format)
    if not records:
        raise RecordError("there is no game to write")
    if format == "sgf":
        return "".join(map(write_sgf, records))
    if format == "txt":
        return write_move_lists(records)
    if len(records) > 1:
        raise RecordError(f"a PSQ file holds one game, not {len(records)}; save as .sgf")
    return write_psq(records[0])


def check_format(format: str) -> str:
    if format not in FORMATS:
        raise RecordError(f"unknown record format {format!r:.20}; choose from {', '.join(FORMATS)}")
    return format


def format_of(path: Path) -> str:
    if (format := path.suffix.lower()[1:]) not in FORMATS:
        raise RecordError(
            f"cannot tell a format from the name {path}; end it in .sgf, .psq or .txt"
        )
    return format


def save_games(path: str | Path, records: Sequence[GameRecord]) -> list[str]:
    """Write the format that the suffix names, and return its `losses` for the user to hear."""
    format = format_of(Path(path))
    data = format_games(records, format).encode(errors="replace")
    nodes = sum(len(record.game.moves) + 1 for record in records)
    if len(records) > MAX_GAMES or nodes > MAX_NODES or len(data) > MAX_BYTES:
        raise RecordError(f"{path} would be too large to read back; write to several files")
    write_whole(Path(path), data)
    return losses(records, format)


def losses(records: Sequence[GameRecord], format: str) -> list[str]:
    """What would not come back from a file of this format, found by trying it."""
    lost: list[str] = []
    for record in records:
        before, after = _facts(record), _facts(parse_games(format_games([record], format))[0])
        lost += record.unread
        lost += [what for what, fact in before.items() if any(fact) and fact != after[what]]
    return list(dict.fromkeys(lost))


def _facts(record: GameRecord) -> dict[str, tuple[object, ...]]:
    return {
        "the players' names": (record.black, record.white),
        "the result": (record.result,),
        "how the game ended": (record.reason,),
        "comments": (record.comment, record.comments),
        "thinking times": tuple(record.times_ms),
        "details such as the date and event": (record.details,),
        "which stones were set up rather than played": (record.game.setup,),
    }
