"""The engine of a static site, in Node, against the native one."""

import gzip
import json
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import playwright
import pytest
from typer.testing import CliRunner

from benchmarks.webassembly import NodePlayer, request_for
from gomoku_zero import Game, GomokuError, encode, make_player
from gomoku_zero.files import MIB
from gomoku_zero.frontends.cli import app
from gomoku_zero.frontends.site.engine import memory
from gomoku_zero.frontends.site.folder import write_site
from gomoku_zero.frontends.web.schemas import BoardView
from gomoku_zero.game.notation import parse_point, point_name
from gomoku_zero.game.rules import Rule
from gomoku_zero.native import wasm
from gomoku_zero.players.instinct import InstinctPlayer
from gomoku_zero.players.levels import LEVELS
from gomoku_zero.players.network import shipped_model
from gomoku_zero.search.mcts.pruning import BYTES_PER_NODE
from tests.reference import crowded_game, position

NEW_NODE = shutil.which("node", path=Path(playwright.__path__[0], "driver"))
NODE = shutil.which("node") or NEW_NODE
OWN_STAR = Path(__file__).parents[1] / "training/fixtures/star-run-v4"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a site")
    write_site(folder)
    return folder


@pytest.fixture
def start():
    started = []
    yield lambda folder, node=NODE: started.append(NodePlayer(folder, node)) or started[-1]
    for each in started:
        each.quit()


@pytest.fixture
def engine(site, start):
    return start(site)


def positions(rule, count=200):
    return [crowded_game(seed, 15, rule, moves=4 + seed % 37) for seed in range(count)]


def assert_same(answer, analysis):
    """To the last digits, in which two libraries' `exp` may differ."""
    expected = analysis.as_json(analysis.game.size)
    for name in ("move", "line", "nodes", "depth", "proven"):
        assert answer[name] == expected[name]
    assert answer["value"] == pytest.approx(expected["value"], abs=1e-5)
    for ours, theirs in zip(answer["top"], expected["top"], strict=True):
        assert ours["line"] == theirs.pop("line")
        assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-5)


def assert_same_evaluation(engine, evaluator, game):
    logits, values, *_ = evaluator(encode(game)[None].astype(np.int8))
    answer = engine.ask("evaluate", request_for(game))
    assert list(answer["logits"].values()) == logits[0].tolist()
    assert answer["value"] == pytest.approx(values[0], abs=1e-7)


@pytest.mark.parametrize("rule", Rule)
def test_it_has_the_native_answers_fouls_and_proofs(engine, rule):
    evaluator, native = shipped_model(rule).fastest_evaluator(15), make_player("net:playouts=40")
    fouls = wins = losses = 0
    for game in positions(rule):
        assert_same_evaluation(engine, evaluator, game)
        view = engine.ask("position", request_for(game))
        assert sorted(view["forbidden"]) == sorted(BoardView.of(game).forbidden)
        answer = engine.ask("analyse", request_for(game, playouts=40))
        assert_same(answer, native.analyse(game))
        fouls += len(view["forbidden"])
        wins += answer["proven"] and answer["value"] > 0
        losses += answer["proven"] and answer["value"] < 0
    assert wins > 20 and losses > 5 and (fouls > 20) == (rule is Rule.RENJU)


@pytest.mark.parametrize("unusable", ["plain", "relaxed"])
def test_either_form_of_the_code_is_enough(site, start, tmp_path, unusable):
    folder = shutil.copytree(site, tmp_path / "site")
    (folder / f"engine/code-{unusable}.bin").write_bytes(gzip.compress(b"no module"))
    engine, evaluator = start(folder, NEW_NODE), shipped_model().fastest_evaluator(15)
    for game in positions("freestyle", 40):
        assert_same_evaluation(engine, evaluator, game)


@pytest.mark.parametrize(("rule", "size"), [("freestyle", 11), ("renju", 15), ("standard", 22)])
def test_it_keeps_its_tree_through_a_game_as_the_native_player_does(engine, rule, size):
    engine.ask("analyse", {"moves": ["f6"], "rule": rule, "size": 12, "playouts": 150})
    game, native = position("f6 g7 h6 e8", size, rule), make_player("net:playouts=150")
    while game.result is None and len(game.moves) < 40:
        analysis = native.analyse(game, top=3)
        assert_same(engine.ask("analyse", request_for(game, playouts=150, top=3)), analysis)
        game.play(analysis.move)


def test_a_search_that_fills_its_memory_prunes_as_the_native_one_does(start, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_NODES", MIB // BYTES_PER_NODE)
    write_site(tmp_path, shipped_model().path)
    game = position("h8 i9 g10 k7")
    answer = start(tmp_path).ask("analyse", request_for(game, playouts=4000))
    assert_same(answer, make_player("net:playouts=4000,memory=1").analyse(game))
    assert answer["value"] != make_player("net:playouts=4000").analyse(game).value


@pytest.mark.parametrize(
    "game",
    [
        position(""),
        position("h8 a1 i9 a2 j10 a3 g7 a4 f6"),
        position("h8 a1 h9 a3 i10 a5 j10 a7 h10", rule="renju"),
    ],
    ids=["empty", "five", "foul"],
)
def test_a_position_is_as_the_server_describes_it(engine, game):
    expected = BoardView.of(game).model_dump(mode="json")
    answer = engine.ask("position", request_for(game))
    assert answer == {name: expected[name] for name in answer}


class OneLot(random.Random):
    def __init__(self, lot):
        self.random = lambda: lot


def test_a_low_level_draws_the_move_that_the_native_one_draws(engine):
    evaluator = shipped_model(Rule.RENJU).fastest_evaluator(15)
    for number, game in enumerate([Game(15, "renju"), *positions("renju", 60)]):
        level, lot = 1 + number % 3, number * 0.618 % 1
        native = InstinctPlayer(evaluator, LEVELS[level].temperature, OneLot(lot))
        answer = engine.ask("analyse", request_for(game, level=level, top=3), lot)
        assert_same(answer, native.analyse(game, top=3))


def test_a_level_searches_its_own_playouts_whatever_a_hint_has_found(engine):
    game = position("h8 i9 g10 k7")
    engine.ask("analyse", request_for(game, playouts=500, top=3))
    native = make_player(f"net:playouts={LEVELS[5].playouts}")
    assert_same(engine.ask("analyse", request_for(game, level=5), 0), native.analyse(game))


def test_with_no_time_at_all_it_still_blocks_a_four(engine):
    game = position("a1 h8 a2 h9 a3 j9 a4")
    assert engine.ask("analyse", request_for(game, ms=0))["move"] == "a5"


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({}, 'with "moves"'),
        ({"moves": ["h8", "H8"]}, "h8 is taken"),
        ({"moves": ["p8"]}, "off the board"),
        ({"moves": ["a0"]}, "off the board"),
        ({"moves": [7]}, "not a point"),
        ({"moves": ["h8"] * 999}, "do not fit"),
        ({"moves": [], "rule": "caro"}, "choose from freestyle"),
        ({"moves": [], "size": 9}, "choose from 11"),
        ({"moves": [], "top": 11}, "from 1 to 10"),
        ({"moves": [], "ms": "1"}, "ms must be"),
        ({"moves": [], "playout": 5}, "unknown field"),
        (request_for(position("a1 h8 a2 h9 a3 j9 a4 o1 a5")), "game is over"),
    ],
)
def test_bad_input_is_refused_with_its_cause(patient_engine, request_, cause):
    with pytest.raises(GomokuError, match=f"RangeError: .*{cause}"):
        patient_engine.ask("analyse", request_)
    assert patient_engine.ask("analyse", {"moves": [], "playouts": 1})["move"] == "h8"


@pytest.fixture(scope="module")
def patient_engine(site):
    engine = NodePlayer(site, NODE)
    yield engine
    engine.quit()


def test_the_example_in_the_docs_runs_and_lets_node_end(site):
    text = (Path(__file__).parents[2] / "docs/site.md").read_text(encoding="utf-8")
    script = text.partition("```js\n")[2].partition("```")[0]
    command = [NODE, "--input-type=module", "-e", script]
    done = subprocess.run(command, cwd=site, capture_output=True, text=True, check=True)
    assert parse_point(done.stdout.split()[0], 15)


def test_the_whole_site_is_a_small_download(site):
    assert sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) < 1_500_000


def test_a_users_own_star_replaces_the_shipped_models(site, start, tmp_path, monkeypatch):
    folder = shutil.copytree(site, tmp_path / "site")
    monkeypatch.setattr(wasm, "subprocess", None)  # the module is kept, so nothing is compiled
    result = CliRunner().invoke(app, ["site", str(folder), "--model", str(OWN_STAR)])
    assert result.exit_code == 0, result.exception
    native = make_player("net:playouts=30", model=OWN_STAR)
    info, engine = native.model.info, start(folder)
    stems = {path.stem for path in folder.glob("engine/*.bin")}
    assert stems == {"code-plain", "code-relaxed", info.rule}
    assert str(OWN_STAR.parent) not in (folder / "engine/manifest.json").read_text()
    for seed in range(10):
        game = crowded_game(seed, info.size, info.rule, moves=6)
        assert_same_evaluation(engine, native.model.fastest_evaluator(info.size), game)
        moves = [point_name(move, game.size) for move in game.moves]
        assert_same(engine.ask("analyse", {"moves": moves, "playouts": 30}), native.analyse(game))


def test_another_network_is_refused_by_name(untrained_model, tmp_path):
    with pytest.raises(GomokuError, match=r"v1\.onnx is not a star .*examples/onnxruntime_web"):
        write_site(tmp_path / "site", untrained_model)
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("name", ["index.html", "engine/manifest.json"])
def test_an_edited_file_is_replaced_only_by_force(site, tmp_path, name):
    folder = shutil.copytree(site, tmp_path / "site")
    for path in (folder / name, folder / "engine/standard.bin", folder / "CNAME"):
        path.write_text("mine")
    before = (folder / "engine/written.json").read_text()
    with pytest.raises(GomokuError, match=f"{Path(name).name} exists .*--force"):
        write_site(folder, OWN_STAR)
    assert (folder / name).read_text() == "mine"
    assert all((folder / each).exists() for each in json.loads(before)["files"])
    write_site(folder, OWN_STAR, force=True)
    assert (folder / name).read_text(encoding="utf-8") != "mine"
    assert (folder / "CNAME").read_text() == (folder / "engine/standard.bin").read_text() == "mine"
