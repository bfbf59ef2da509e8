"""`gomoku-zero convert`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gomoku_zero.frontends.command import BAD_INPUT, start_engine
from gomoku_zero.frontends.position import FileRuleOption, FileSizeOption, printable


def convert(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="A record file, or a folder of them.")
    ],
    target: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .sgf, .psq or .txt file, or a folder.")
    ],
    to: Annotated[
        str | None, typer.Option(help="The format in a folder OUT: sgf (the default), psq or txt.")
    ] = None,
    rule: FileRuleOption = None,
    size: FileSizeOption = None,
) -> None:
    """Convert game records between SGF, PSQ and plain move lists.

    It says what the new format cannot hold. A damaged file in a folder is reported, the others
    are still converted, and the exit status is 2.

    \b
    Examples:
      gomoku-zero convert game.psq game.sgf --rule renju
      gomoku-zero convert tournament all-games.sgf
      gomoku-zero convert my-games converted --to psq
    """
    start_engine()
    from gomoku_zero.game.records.conversion import Conversion

    conversion = Conversion(source, target, to, rule, size)
    for problem in conversion.run():
        print("error:", printable(str(problem)), file=sys.stderr)
    if conversion.losses:
        print(f"Left out: {'; '.join(conversion.losses)}.", file=sys.stderr)
    if conversion.written:
        games = f"{conversion.games} game" + "s" * (conversion.games != 1)
        first, *others = conversion.written
        more = f" and {len(others)} more" if others else ""
        print(printable(f"Wrote {games} to {first}{more}."))
    if conversion.failures:
        raise typer.Exit(BAD_INPUT)
