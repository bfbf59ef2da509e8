"""`gomoku-zero serve`."""

from pathlib import Path
from typing import Annotated

import typer

from gomoku_zero.frontends.command import start_engine


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    model: Annotated[
        list[Path] | None,
        typer.Option(help="A model file or run directory to offer. Repeat it for several."),
    ] = None,
    public_url: Annotated[
        str | None,
        typer.Option(help="The address that people type, if a proxy or a tunnel leads here."),
    ] = None,
) -> None:
    """Serve the board for browsers, and the move service for programs.

    \b
    Examples:
      gomoku-zero serve
      gomoku-zero serve --model runs/quick-freestyle-15 --port 8080
      gomoku-zero serve --host 0.0.0.0      (to play a friend on your network)
    """
    start_engine()
    from gomoku_zero.frontends.web import server

    server.serve(host, port, model or [], public_url=public_url)
