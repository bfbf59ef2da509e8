"""Play Gomoku in the terminal or the browser. See `python play.py --help`."""

from gomoku_zero.frontends.commands.play import main

if __name__ == "__main__":
    main()
