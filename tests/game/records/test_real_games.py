import csv

from gomoku_zero import load_games
from gomoku_zero.game.records import FORFEIT, format_games, parse_games


def test_tournament_games_end_where_the_index_says(test_data):
    with (test_data / "games/index.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert rows
    for row in rows:
        (record,) = load_games(test_data / "games" / row["file"])
        game, ending = record.game, row["ending"]
        assert game.rule == row["rule"]
        assert len(game.moves) == int(row["move_lines"]) - (ending == "occupied point"), row
        assert record.result == row["result"], row
        if ending in ("five", "overline"):
            assert game.result == row["result"], row
        elif row["result"] != "draw":
            assert (game.result, record.reason) == (None, FORFEIT), row


def test_names_go_with_the_right_colours(test_data):
    """A file is named round_black_white_result, by the engines' numbers."""
    names = {}
    for path in sorted(test_data.glob("games/*-15/*.psq")):
        (record,) = load_games(path)
        if record.result != "draw":
            _, black, white, _ = path.stem.split("_")
            assert names.setdefault((path.parent, black), record.black) == record.black, path
            assert names.setdefault((path.parent, white), record.white) == record.white, path
    assert names


def test_every_game_loads_and_survives_sgf(test_data):
    paths = [*test_data.glob("games/sgf/*"), *test_data.glob("games/freestyle-20/*")]
    assert paths
    for path in paths:
        records = load_games(path)
        for old, new in zip(records, parse_games(format_games(records, "sgf")), strict=True):
            assert old.game.moves or old.game.setup
            assert (new.game.moves, new.game.setup) == (old.game.moves, old.game.setup)
            assert (new.black, new.result, new.details) == (old.black, old.result, old.details)
