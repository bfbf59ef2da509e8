"""The board in a terminal: ASCII, so that any console shows it, and clear without colour."""

from collections.abc import Mapping
from string import ascii_lowercase

from rich.text import Text

from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.game.rules import Colour

STONES = {Colour.BLACK: "X", Colour.WHITE: "O"}
FORBIDDEN = "!"
_STONE_STYLES = {Colour.BLACK: "bold cyan", Colour.WHITE: "bold yellow"}


def render(game: Game, marks: Mapping[Point, str] | None = None) -> Text:
    """The board, with the last move in brackets and, on Black's turn, the forbidden points.

    `marks` are labels of up to three characters, shown in place of what is on their points.
    """
    fouls = game.forbidden() if game.to_move is Colour.BLACK and game.result is None else set()
    labels = dict.fromkeys(fouls, (FORBIDDEN, "bold red"))
    labels |= {point: (mark[:3], "bold green") for point, mark in (marks or {}).items()}
    bracketed, winning = game.moves[-1:], game.winning_line()

    def cell(point: Point) -> tuple[str, str]:
        stone = game.stone_at(point)
        if point in labels or stone is None:
            label, style = labels.get(point, (".", "dim"))
            return label.rjust(2).ljust(3), style
        style = _STONE_STYLES[stone] + (" reverse" if point in winning else "")
        return ("[{}]" if point in bracketed else " {} ").format(STONES[stone]), style

    letters = Text("    " + "  ".join(ascii_lowercase[: game.size]))
    rows = [
        Text.assemble(
            f"{game.size - y:2} ", *(cell((x, y)) for x in range(game.size)), f" {game.size - y}"
        )
        for y in range(game.size)
    ]
    return Text("\n", no_wrap=True).join([letters, *rows, letters])
