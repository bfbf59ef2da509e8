from gomoku_zero import Game, load_games
from gomoku_zero.arena.archive import Archive
from gomoku_zero.arena.elo import Tally
from gomoku_zero.arena.match import run_match
from gomoku_zero.arena.standings import Conduct, PlayedGame, Standings
from gomoku_zero.game.records import GameRecord
from gomoku_zero.game.rules import Colour


def test_openings_are_paired_and_games_do_not_depend_on_the_workers():
    openings = [Game.from_moves(moves, size=7) for moves in ("a1", "b2")]

    def games(workers):
        played = []
        run_match("random", "random", openings, 3, workers, seed=4, on_game=played.append)
        return sorted(
            (each.record.game.moves[0], each.players, repr(each.record.game)) for each in played
        )

    alone = games(1)
    assert [each[:2] for each in alone] == [((0, 6), (0, 1)), ((0, 6), (1, 0)), ((1, 5), (0, 1))]
    assert alone[0][2] != alone[1][2]
    assert games(2) == alone


def test_results_times_and_forfeits_go_to_the_right_player():
    game, standings = Game.from_moves("h8 i9 g7 a1"), Standings(["a", "b"])
    forfeited = GameRecord(game, result="white", reason="forfeit", times_ms=[0, 10, 7, 30])
    standings.add(PlayedGame((1, 0), forfeited, opening_moves=1))
    standings.add(PlayedGame((0, 1), GameRecord(Game(), result="draw"), opening_moves=0))
    assert standings.tally(0, 1, Colour.WHITE) == Tally(wins=1)
    assert standings.tally(0, 1, Colour.BLACK) == Tally(draws=1)
    assert standings.tally(1) == Tally(losses=1, draws=1)
    assert standings.conduct == [Conduct(2, 40, 30, forfeits=0), Conduct(1, 7, 7, forfeits=1)]


def test_two_matches_saving_into_one_folder_overwrite_nothing(tmp_path):
    first, second = Archive(tmp_path), Archive(tmp_path)
    paths = [
        archive.add(GameRecord(Game(), black=name))
        for archive, name in ((first, "a"), (second, "b"), (first, "c"))
    ]
    assert [load_games(path)[0].black for path in paths] == ["a", "b", "c"]
