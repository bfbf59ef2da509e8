"""From the bytes of an SGF file to each game's main line. sgfmill knows the grammar; this adds
character sets, limits and line numbers.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from sgfmill import sgf_grammar

from gomoku_zero.files import decode
from gomoku_zero.game.records.record import MAX_NODES, RecordError, Source

MAX_NESTING = 1000  # variations within variations; the longest game has 484 moves

START = re.compile(rb"\(\s*;")
_VALUE = re.compile(rb"\[[^\\\]]*+(?:\\.[^\\\]]*+)*+\]?", re.DOTALL)
_CHARSET = re.compile(rb"CA\s*\[([\w-]{1,20})\]", re.IGNORECASE)
_LOWER_CASE_NAME = re.compile(_VALUE.pattern + rb"|(?<![A-Za-z])([a-z]{1,2})(?=\s*\[)", re.DOTALL)
_TEXT_CODECS = ("gb", "big5", "shift_jis", "euc", "cp9", "cp12", "iso8859", "koi8")


@dataclass(frozen=True)
class Node:
    line: int
    properties: dict[str, list[str]]

    def text(self, name: str) -> str:
        return "\n".join(self.properties.get(name, []))


@dataclass(frozen=True)
class MainLine:
    nodes: list[Node]
    has_variations: bool


def main_lines(data: bytes, source: Source) -> Iterator[MainLine]:
    charset = _declared_charset(data)
    data = _normalise(data, charset)
    _check_limits(data, source)
    end, line = 0, 1
    while start := START.search(data, end):
        _check_gap(data[end : start.start()], line, source)
        line += data.count(b"\n", end, start.start())
        tokens, end = sgf_grammar.tokenise(data, start.start())
        text = data[start.start() : end]
        try:
            tree = sgf_grammar.parse_sgf_game(text)
        except ValueError as error:
            cause = f"damaged SGF ({error}); check the brackets up to here"
            raise source.error(line + text.count(b"\n"), cause) from None
        lines = _node_lines(text, tokens, line)
        nodes = [
            Node(next(lines), {name: _texts(node[name], charset) for name in node})
            for node in sgf_grammar.main_sequence_iter(tree)
        ]
        yield MainLine(nodes, has_variations=len(nodes) < tokens.count(("D", b";")))
        line += text.count(b"\n")
    _check_gap(data[end:], line, source)


def _declared_charset(data: bytes) -> str:
    if declared := _CHARSET.search(data):
        with suppress(LookupError):
            name = codecs.lookup(declared[1].decode()).name
            if name.startswith(_TEXT_CODECS):
                return name
    return "utf-8"


def _normalise(data: bytes, charset: str) -> bytes:
    """UTF-8 if the whole file decodes, since in GBK, Big5 and Shift JIS half of a character may
    look like `]`. A file with wrong bytes stays as it is, and is decoded value by value.
    """
    for codec in ("utf-8", charset):
        with suppress(UnicodeDecodeError):
            data = data.decode(codec).encode()
            break
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # sgfmill would drop the letters of a property name that is all in lower case.
    if re.search(rb"[;\]]\s*+[a-z]{1,2}\s*\[", data):
        data = _LOWER_CASE_NAME.sub(lambda match: (match[1] or b"").upper() or match[0], data)
    return data


def _texts(values: list[bytes], charset: str) -> list[str]:
    return [_decode_value(sgf_grammar.text_value(value), charset) for value in values]


def _decode_value(value: bytes, charset: str) -> str:
    """Files lie about their character set, and Chinese editors often leave it out."""
    for codec in ("utf-8", charset, "gb2312"):
        with suppress(UnicodeDecodeError):
            return value.decode(codec)
    return value.decode("gb18030", "replace") if charset.startswith("gb") else decode(value)


def _check_limits(data: bytes, source: Source) -> None:
    """Count brackets before parsing, which is far slower."""
    marks = np.frombuffer(_VALUE.sub(b"", data), np.uint8)
    opens, closes = marks == ord("("), marks == ord(")")
    depths = np.cumsum(opens.astype(np.int8) - closes, dtype=np.int32)
    if depths.max(initial=0) > MAX_NESTING:
        raise RecordError(f"{source.name} nests variations over the limit of {MAX_NESTING:,} deep")
    if np.count_nonzero(marks == ord(";")) > MAX_NODES:
        raise RecordError(f"{source.name} is over the limit of {MAX_NODES:,} nodes; split it")
    source.check_count(int(np.count_nonzero(closes & (depths <= 0))))


def _check_gap(gap: bytes, line: int, source: Source) -> None:
    """Prose may surround a game, but moves there mean that a bracket is lost or misplaced."""
    if stray := re.search(rb";\s*+[BW]\s*\[", gap):
        line += gap.count(b"\n", 0, stray.start())
        raise source.error(line, "a move outside any game; a game starts with (; and ends with )")


def _node_lines(text: bytes, tokens: list[tuple[str, bytes]], line: int) -> Iterator[int]:
    """The line on which each node starts. The main line's nodes come first."""
    position = 0
    for kind, token in tokens:
        if kind != "I":
            written = b"[" + token + b"]" if kind == "V" else token
            end = text.index(written, position) + len(written)
            line += text.count(b"\n", position, end)
            position = end
            if written == b";":
                yield line
