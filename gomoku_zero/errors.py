"""What bad input raises. Each message is one line that names the cause and the fix."""


class GomokuError(ValueError):
    """Bad input of any kind. Commands print the message and exit with status 2."""


class IllegalMoveError(GomokuError):
    """A move that is unreadable, off the board, on a stone, or after the end of the game."""


class SettingError(GomokuError):
    """An unknown or impossible rule, size, player, option or setting."""


class FileError(GomokuError):
    """A file that is missing, too large, damaged, or cannot be written."""


class ModelError(FileError):
    """A model or checkpoint that is damaged, not ours, or made for another game."""
