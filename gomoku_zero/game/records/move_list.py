"""Plain move lists, such as `h8 i9 g7`: one game on each line.

Lines that are numbered (`1. h8 i9`), or that all hold one move, make a single game. `#` starts a
comment, and a comment such as `# renju 20x20` gives the rule and size of the games below it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import format_moves, parse_moves
from gomoku_zero.game.records.record import GameRecord, Line, Source, moves_from_empty_board, replay
from gomoku_zero.game.rules import DEFAULT_SIZE, Rule

_HEADING = re.compile(rf"#\s*({'|'.join(Rule)})(?:\s+([0-9]{{1,4}})\s*x\s*([0-9]{{1,4}}))?")
_MOVE_NUMBER = re.compile(r"(?<![a-z0-9])[0-9]{1,3}[.)]")
_ONE_MOVE = re.compile(r"[a-z][0-9]+")
_SEPARATORS = re.compile(r'[,;"]')  # as a spreadsheet writes them
_NO_MOVES = "-"
_MAX_LINE = 10_000  # characters; a full board takes a fifth of that


@dataclass
class _Section:
    rule: Rule
    size: int
    lines: list[Line] = field(default_factory=list)

    def games(self) -> list[list[Line]]:
        if self.lines and all(_ONE_MOVE.fullmatch(text) for _, text in self.lines):
            return [self.lines]
        games: list[list[Line]] = []
        for line in self.lines:
            number = _MOVE_NUMBER.match(line[1])
            if games and number and int(number[0][:-1]) > 1:
                games[-1].append(line)
            else:
                games.append([line])
        return games


def read_move_lists(text: str, source: Source) -> list[GameRecord]:
    games = [(section, lines) for section in _sections(text, source) for lines in section.games()]
    source.check_count(len(games))
    records = []
    for section, lines in games:
        game = Game(section.size, section.rule)
        for number, line in lines:
            with source.at(number):
                moves = "" if line == _NO_MOVES else _MOVE_NUMBER.sub(" ", line)
                for point in parse_moves(moves, game.size):
                    replay(game, point)
        records.append(GameRecord(game))
    return records


def _sections(text: str, source: Source) -> list[_Section]:
    sections = [_Section(source.choose_rule(""), source.choose_size(None))]
    for number, line in source.lines(text.lower()):
        if len(line) > _MAX_LINE:
            raise source.error(number, f"over {_MAX_LINE:,} characters; put one game on each line")
        if heading := _HEADING.fullmatch(line):
            label, *sides = heading.groups()
            with source.at(number):
                size = source.choose_size(*(int(side) if side else None for side in sides))
            sections.append(_Section(source.choose_rule(label), size))
        elif moves := _SEPARATORS.sub(" ", line.partition("#")[0]).strip():
            sections[-1].lines.append((number, moves))
    return sections


def write_move_lists(records: Sequence[GameRecord]) -> str:
    lines: list[str] = []
    in_force = Rule.FREESTYLE, DEFAULT_SIZE
    for game in (record.game for record in records):
        moves = moves_from_empty_board(game)
        # A heading also keeps games of one move from being read as one game.
        if (game.rule, game.size) != in_force or (len(moves) == 1 and lines):
            lines.append(f"# {game.rule} {game.size}x{game.size}")
            in_force = game.rule, game.size
        lines.append(format_moves(moves, game.size) or _NO_MOVES)
    return "\n".join(lines) + "\n"
