"""Game records: PSQ, SGF and plain move lists. docs/records.md says what each can hold."""

from gomoku_zero.game.records.formats import (
    FORMATS,
    MAX_BYTES,
    format_games,
    load_games,
    load_position,
    losses,
    parse_games,
    save_games,
)
from gomoku_zero.game.records.record import FORFEIT, RESIGNATION, TIME, GameRecord, RecordError

__all__ = [
    "FORFEIT",
    "FORMATS",
    "MAX_BYTES",
    "RESIGNATION",
    "TIME",
    "GameRecord",
    "RecordError",
    "format_games",
    "load_games",
    "load_position",
    "losses",
    "parse_games",
    "save_games",
]
