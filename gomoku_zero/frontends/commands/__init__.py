"""One module for each subcommand of `gomoku-zero`."""
