"""RenjuNet's database: XML with tables of rules, players and tournaments, and then the games.

<game id="1" rule="1" black="7" white="9" bresult="0.5"><move>h8 i9 g7</move></game>
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import parse_moves
from gomoku_zero.game.records.labels import named_rule
from gomoku_zero.game.records.node import chain, letters
from gomoku_zero.game.records.record import GameRecord
from gomoku_zero.game.records.source import MAX_TREE, RecordError, Source
from gomoku_zero.game.rules import Result, Rule

_SIZE = 15
_CHUNK = 1 << 16  # characters parsed at a time
_MAX_TAG = 16  # chunks; an older expat reads an unfinished tag again with each one
_MAX_GAME = 10_000  # characters of moves
_DECLARATION = re.compile(r"\s*+<\?xml[^>]*+>", re.IGNORECASE)
_START = re.compile(r"(?=<).*<(?:database|games)\b", re.IGNORECASE | re.DOTALL)
_NOT_IN_XML = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f]")  # expat would refuse the whole file
_TABLES = ("rule", "player", "tournament")
_RESULTS = {"1": Result.BLACK, "0": Result.WHITE, "0.5": Result.DRAW}
_GOMOKU = "2"  # a rule's category

_Tables = dict[str, dict[str, dict[str, str]]]  # [tag][id][attribute]


@dataclass
class _Entry:
    tag: str
    line: int
    attributes: dict[str, str]
    texts: dict[str, list[str]] = field(default_factory=dict)  # of a game's inner tags


def recognise(source: Source) -> bool:
    return bool(_START.match(source.head))


def read(source: Source) -> Iterator[GameRecord]:
    """The first pass finds the tables wherever they stand, and any fault of the whole file."""
    tables: _Tables = {tag: {} for tag in _TABLES}
    games = 0
    for rows, entry in enumerate(_Entries(source), 1):
        if entry.tag == "game":
            source.check_games(games := games + 1)
        elif rows - games > MAX_TREE:
            raise source.over(f"{MAX_TREE:,} players, rules and tournaments")
        else:
            tables[entry.tag][entry.attributes.get("id", "?")] = entry.attributes
    for entry in _Entries(source):
        if entry.tag == "game":
            with source.one_game():
                with source.at(entry.line):
                    record = _read_game(entry, tables, source)
                yield record


def _read_game(entry: _Entry, tables: _Tables, source: Source) -> GameRecord:
    def row(table: str, key: str) -> dict[str, str]:
        return tables[table].get(entry.attributes.get(key, ""), {})

    def name(side: str) -> str:
        return " ".join(filter(None, map(row("player", side).get, ("name", "surname"))))

    moves, info = ("".join(entry.texts.get(tag, ())).strip() for tag in ("move", "info"))
    if len(moves) > _MAX_GAME:
        raise RecordError(f"a game's moves are over the limit of {_MAX_GAME:,} characters")
    rule, tournament = row("rule", "rule"), row("tournament", "tournament")
    game = Game(source.choose_size(_SIZE), source.rule or _rule(rule), source.choose_connect())
    points = parse_moves(moves, _SIZE)
    source.count_nodes(len(points))
    played = game.play_while_legal(points)
    if played < len(points) and game.result is None:
        game.play(points[played])  # raises, with the cause
    details = {
        "GN": entry.attributes.get("id"),
        "EV": tournament.get("name"),
        "DT": tournament.get("start") or tournament.get("year"),
        "RO": entry.attributes.get("round"),
        "GC": rule.get("name"),
    }
    result = _RESULTS.get(entry.attributes.get("bresult", "").strip().removesuffix(".0"))
    record = GameRecord(game, name("black"), name("white"), result, comment=info)
    record.details = {name: text for name, text in details.items() if text}
    if any(entry.attributes.get(name, "").strip("- ") for name in ("swap", "btime", "wtime")):
        record.unread.append("RenjuNet's notes of swaps and of time used")
    if played < len(points):  # over the board, a five or a foul may go unnoticed
        record.variations[played] = [chain(points[played:])]
    if offered := re.findall(r"[a-o](?:1[0-5]|[1-9])\b", entry.attributes.get("alt", "").lower()):
        fifths = parse_moves(" ".join(offered), _SIZE)
        record.properties[min(5, played)] = {"TR": [*map(letters, fifths)]}
    return record


def _rule(row: dict[str, str]) -> Rule:
    name = row.get("name", "")[:100]
    is_gomoku = "gomoku" in name.lower() or row.get("category") == _GOMOKU
    return named_rule(name) or (Rule.STANDARD if is_gomoku else Rule.RENJU)


class _Entries:
    """The file's games and table rows, a chunk at a time."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._ready: list[_Entry] = []
        self._game: _Entry | None = None
        self._text: list[str] | None = None
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse_declaration
        parser.SkippedEntityHandler = self._refuse_declaration
        # Expat allows nothing before the declaration, which `source.text` has already obeyed.
        declaration = _DECLARATION.match(source.text)
        self._offset = declaration.end() if declaration else 0
        self._lines_before = source.line_at(self._offset) - 1

    def __iter__(self) -> Iterator[_Entry]:
        text, stalled, reached = self._source.text, 0, 0
        for start in range(self._offset, len(text) + _CHUNK, _CHUNK):
            self._source.poll()
            try:
                chunk = _NOT_IN_XML.sub("\ufffd", text[start : start + _CHUNK])
                self._parser.Parse(chunk, start >= len(text))
            except expat.ExpatError as error:
                cause = f"damaged XML ({expat.ErrorString(error.code)}); download the file again"
                raise self._source.error(self._line(), cause) from None
            index = self._parser.CurrentByteIndex  # -1 where expat 2.6 has put off parsing
            stalled, reached = 0 if index > reached else stalled + 1, max(reached, index)
            if stalled > _MAX_TAG:
                raise self._source.over(f"{_MAX_TAG * _CHUNK:,} characters in a tag")
            yield from self._ready
            self._ready = []

    def _line(self) -> int:
        return self._lines_before + self._parser.CurrentLineNumber

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.lower()
        if self._game:
            self._text = self._game.texts.setdefault(tag, [])
        elif tag == "game" or tag in _TABLES:
            entry = _Entry(tag, self._line(), {k.lower(): v for k, v in attributes.items()})
            if tag == "game":
                self._game = entry
            else:
                self._ready.append(entry)

    def _end(self, tag: str) -> None:
        if self._text is not None:
            self._text.append(" ")
        self._text = None
        if self._game and tag.lower() == "game":
            self._ready.append(self._game)
            self._game = None

    def _characters(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def _refuse_declaration(self, *_: object) -> None:
        cause = "XML entities and attribute defaults are not expanded, and RenjuNet declares none"
        raise self._source.error(self._line(), cause)
