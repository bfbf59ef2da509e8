"""Twenty clients ask a server of our own, on loopback, for 100 ms moves for a minute.

    python benchmarks/web_load.py [ARGUMENTS FOR gomoku-zero serve, such as --model RUN]

Meanwhile one more client loads the whole page each second, and the server's memory is sampled.
The exit status is 1 if a target is missed.
"""

import http.client
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil

from gomoku_zero import Game, GomokuError
from gomoku_zero.frontends.web.page import STATIC
from gomoku_zero.game.notation import point_name

CLIENTS, MS, SECONDS = 20, 100, 60
WARM_UP_SECONDS = 15  # the players' trees and tables fill first
LEGAL_SHARE, PAGE_MS, GROWTH = 0.9, 200, 1.1

FILES = [path for path in STATIC.rglob("*.*") if path.stem not in ("docs", "index")]
PAGE = ["/", *(f"/static/{path.relative_to(STATIC).as_posix()}" for path in FILES), "/api/info"]


def connect(port: int) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30))


def play(port: int, seed: int, deadline: float) -> Counter[str]:
    """Play the server against itself from random openings, and count the kinds of answer."""
    answers: Counter[str] = Counter()
    rng, game = random.Random(seed), None
    centre = [(x, y) for x in range(4, 11) for y in range(4, 11)]
    with connect(port) as server:
        while time.monotonic() < deadline:
            if game is None or game.result is not None:
                game = Game.from_moves(rng.sample(centre, 4))
            body = {"moves": [point_name(move, game.size) for move in game.moves], "ms": MS}
            server.request(
                "POST", "/api/move", json.dumps(body), {"Content-Type": "application/json"}
            )
            response = server.getresponse()
            answers[judge(game, response.status, response.read())] += 1
            if response.status != 200:
                time.sleep(MS / 1000)
    return answers


def judge(game: Game, status: int, body: bytes) -> str:
    if status != 200:
        return str(status)
    try:
        game.play(json.loads(body)["move"])
    except GomokuError:
        return "illegal"
    return "legal"


def page_load_ms(port: int) -> float:
    """Every file of the page, one after another on one connection, with no cache."""
    started = time.perf_counter()
    with connect(port) as server:
        for path in PAGE:
            server.request("GET", path)
            response = server.getresponse()
            if response.status != 200 or not response.read():
                sys.exit(f"{path} answered {response.status}")
    return 1000 * (time.perf_counter() - started)


def measure(port: int, server: psutil.Process) -> bool:
    deadline, loads, memory = time.monotonic() + SECONDS, [], []
    with ThreadPoolExecutor(CLIENTS) as threads:
        clients = [threads.submit(play, port, seed, deadline) for seed in range(CLIENTS)]
        while time.monotonic() < deadline:
            loads.append(page_load_ms(port))
            memory.append(server.memory_info().rss / 2**20)
            time.sleep(1)
        answers = sum((client.result() for client in clients), Counter[str]())
    warm = memory[WARM_UP_SECONDS]
    print(f"answers: {dict(answers)}")
    median, worst = statistics.median(loads), max(loads)
    print(f"page, {len(PAGE)} requests: median {median:.0f} ms, worst {worst:.0f} ms")
    print("MiB, every fifth sample:", *(f"{mib:.0f}" for mib in memory[::5]))
    return (
        answers["legal"] >= LEGAL_SHARE * answers.total()
        and answers.keys() <= {"legal", "503"}
        and worst <= PAGE_MS
        and max(memory) <= GROWTH * warm
    )


def main() -> None:
    start = "from gomoku_zero.frontends.cli import main; main()"
    command = [sys.executable, "-c", start, "serve", *sys.argv[1:], "--host=127.0.0.1", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout and re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())
            if not address:
                sys.exit("the server did not start")
            met = measure(int(address[1]), psutil.Process(server.pid))
        finally:
            server.terminate()
    print("every target is met" if met else "a target is missed")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
