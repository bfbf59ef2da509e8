"""The page in a real Chromium. Any console error fails the test that caused it."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from gomoku_zero.frontends.web.page import STATIC
from gomoku_zero.game.notation import parse_point
from gomoku_zero.game.records import load_games

from .conftest import wait_until

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
BLACK_WINS = ["a1", "h8", "a2", "h9", "a3", "j9", "a4", "o1", "a5"]
KEEP_SOCKET = """
    window.WebSocket = class extends WebSocket {
      constructor(url) { super(url); window.lastSocket = this; }
    };
"""

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def visit(browser, url):
    """Opens a path in a browser that shares nothing with the others."""
    contexts, errors = [], []

    def open_page(path="/", **options):
        contexts.append(browser.new_context(base_url=url, reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.add_init_script(KEEP_SOCKET)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def place_of(page, point, size=15):
    """Where a point is on the screen, missed by a third of a square."""
    page.wait_for_selector("#board.open")
    box = page.locator("#grid .edge").bounding_box()
    step = box["width"] / (size - 1)
    x, y = parse_point(point, size)
    return box["x"] + (x + 0.3) * step, box["y"] + (y - 0.3) * step


def play(page, *points, size=15):
    for point in points:
        page.mouse.click(*place_of(page, point, size))
        expect(page.locator(f".stone[data-point={point}]")).to_be_attached()


def stones(page):
    return page.locator(".stone").evaluate_all("all => all.map(each => each.dataset.point)")


def expect_stones(page, count):
    expect(page.locator(".stone")).to_have_count(count)


def start(page, button, **settings):
    page.click(button)
    for name, value in settings.items():
        page.select_option(f"#setup [name={name}]", str(value))
    page.click("#start")


def test_a_game_against_the_ai_with_a_reload_and_to_its_end(visit):
    page = visit()
    start(page, "#new-play", opponent="medium", colour="white", size=19)
    play(page, "a1", size=19)
    page.reload()  # while the AI thinks
    page.wait_for_selector("#board.open")
    expect_stones(page, 3)
    assert stones(page)[1] == "a1"
    page.click("#undo")
    expect_stones(page, 1)
    for corner in ("a1", "s1", "a19", "s19", "a17", "s17", "c1", "q1"):
        play(page, corner, size=19)
        page.wait_for_selector("#board.open, #score.over")
        if page.locator("#score.over").count():
            break
    expect(page.locator("#status")).to_have_text("Black wins")
    expect(page.locator(".winning")).to_be_attached()


def test_the_board_is_locked_while_the_ai_thinks_through_a_drop(new_client, searches, visit):
    page = visit(new_client().url)
    elsewhere = place_of(page, "c3")
    play(page, "h8")
    wait_until(lambda: searches)
    page.mouse.click(*elsewhere)
    page.evaluate("lastSocket.close()")
    wait_until(lambda: len(searches) == 2)
    searches[1].stop.request()
    expect(page.locator("#status")).to_have_text("Your move")
    assert stones(page) == ["h8", "a15"]


def test_two_people_with_the_keyboard_a_hint_and_a_resignation(visit):
    page = visit("/?mode=human")
    page.wait_for_selector("#board.open")
    for key in ("ArrowUp", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".stone.black[data-point=i8]")).to_be_attached()
    page.keyboard.press("h")
    expect(page.locator(".candidate")).to_have_count(3)
    page.hover("#candidates button")
    expect(page.locator("#marks .ghost").first).to_be_attached()
    page.click("#resign")
    page.click("#yes")
    expect(page.locator("#status")).to_have_text("Black wins by resignation")


def test_a_forbidden_point_is_shown_and_warned_of(visit):
    page = visit("/?mode=human&rule=renju")
    play(page, "h8", "a1", "i8", "a3", "j9", "a5", "j10", "a7")
    expect(page.locator(".forbidden")).to_have_attribute("data-point", "j8")
    page.mouse.click(*place_of(page, "j8"))
    expect(page.locator("#toast")).to_contain_text("j8 is forbidden")
    play(page, "j8")
    expect(page.locator("#status")).to_contain_text("White wins")


def test_watching_steps_runs_and_pauses(visit):
    page = visit("/#watch")
    start(page, "#new-watch", black="alphabeta", white="mcts", ms=100)
    expect(page.locator("#pruned")).to_have_text(re.compile(r"[1-9]"))
    page.click("#run")
    expect(page.locator("#status")).to_contain_text("Paused")
    before = len(stones(page))
    page.click("#step")
    expect_stones(page, before + 1)
    expect(page.locator("#status")).to_contain_text("Paused")
    expect(page.locator("#move")).to_have_text(str(before + 1))


def test_reviewing_an_uploaded_record(visit, tmp_path):
    name = "<img src=x>"
    moves = ";B[ao];W[hh];B[an];W[hg];B[am];W[jg];B[al];W[oo];B[oa]"  # a5 would have won
    (tmp_path / "game.sgf").write_text(f"(;GM[4]SZ[15]PB[{name}]{moves})")
    page = visit("/#review")
    page.click("#open")
    page.set_input_files("#file", tmp_path / "game.sgf")
    expect(page.locator("#seat-black b")).to_have_text(name)
    expect(page.locator("#verdict")).to_have_text("9. o15 misses a win: a5")
    expect(page.locator("#graph .mistake").last).to_be_attached()
    page.keyboard.press("ArrowLeft")
    expect_stones(page, 8)
    expect(page.locator("#proof")).to_have_text("Black has a proven win")
    play(page, "a5")
    for kind in ("sgf", "psq"):
        with page.expect_download() as download:
            page.click(f"#save-{kind}")
        download.value.save_as(tmp_path / f"saved.{kind}")
        saved = load_games(tmp_path / f"saved.{kind}")[0].game
        assert saved.moves == [parse_point(move, 15) for move in BLACK_WINS]
    page.click("#leave-variation")
    expect_stones(page, 8)


def test_two_browsers_play_through_a_reconnection(visit):
    host = visit("/#friend")
    start(host, "#new-friend")
    expect(host.locator("#status")).to_contain_text("Waiting")
    guest = visit(host.input_value("#link"))
    for number, point in enumerate(BLACK_WINS):
        if number == 4:
            guest.evaluate("lastSocket.close()")
            expect(host.locator("#seat-white")).to_contain_text("Offline")
        if number == 6:
            host.reload()
        play(guest if number % 2 else host, point)
    for page in (host, guest):
        expect(page.locator("#status")).to_have_text("Black wins")
        assert stones(page) == BLACK_WINS
    host.click("#rematch")
    guest.click("#accept")
    expect(guest.locator("#status")).to_have_text("Your move")


def test_a_chinese_phone(visit):
    page = visit("/?mode=human", locale="zh-CN", **PHONE)
    for expected in (0, 1):  # the first tap only aims
        page.touchscreen.tap(*place_of(page, "h8"))
        expect_stones(page, expected)
    expect(page.locator("#status")).to_have_text("轮到白方")
    expect(page.locator("#confirm")).to_be_checked()
    expect(page.locator("#confirm")).to_be_visible()
    for mode in ("watch", "review", "friend", "play"):
        page.tap(f"nav [href='#{mode}']")
        expect(page.locator("nav [aria-current=page]")).to_have_attribute("href", f"#{mode}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_model_of_the_server_plays_its_own_rule(new_client, renju_run, visit):
    page = visit(new_client([renju_run]).url, locale="zh-CN")
    page.click("#new-play")
    expect(page.locator("[name=model]")).to_have_value("built-in")
    page.keyboard.press("Escape")
    start(page, "#new-play", opponent="easy", colour="white", rule="renju", model="mine")
    expect(page.locator("#about")).to_contain_text("mine")
    expect(page.locator("#about")).to_contain_text("训练了 1,200 局")


def test_the_api_page_runs_its_example(visit):
    section = visit("/docs").locator("section", has_text="/api/move").first
    section.get_by_role("button").click()
    expect(section.locator("pre").last).to_contain_text('200\n{"move":')


def test_both_languages_have_every_text():
    def keys(language):
        source = (STATIC / "text" / f"{language}.js").read_text(encoding="utf-8")
        entries = re.findall(r"^  (\w+): (.*)", source, re.MULTILINE)
        return {key: sorted(re.findall(r"\{\d\}", text)) for key, text in entries}

    sources = "".join(
        path.read_text("utf-8") for path in [*STATIC.rglob("*.js"), STATIC / "index.html"]
    )
    used = re.findall(r'(?:\bt\(|data-text=|data-label=|data-hint=)"(\w+)"', sources)
    assert keys("en") == keys("zh")
    assert set(used) <= keys("en").keys()
