"""How the tree search scales with threads, and what its lock allows. Run it on a quiet machine.

The lock's share is sampled by another core while one thread searches. That core pulls the lock's
line of the cache to itself, as a waiting thread would.

python benchmarks/search_threads.py
"""

import argparse
import random
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from threading import current_thread, main_thread
from unittest.mock import patch

from gomoku_zero import make_player
from gomoku_zero.arena.openings import rough_openings
from gomoku_zero.game.rules import Rule
from gomoku_zero.native.compiled import compiled
from gomoku_zero.native.lock import Lock, is_held, let_others_run
from gomoku_zero.processes import usable_cores
from gomoku_zero.search.mcts.worker import Worker
from gomoku_zero.search.stop import Stop, StopFlag


@compiled
def held_share(lock: Lock, stop: StopFlag) -> float:
    looks = held = 0
    while not stop.raised:
        looks, held = looks + 1, held + is_held(lock)
        for _ in range(20):
            let_others_run()
    return held / looks


def middle_games(count):
    player, dice, games = make_player("net:playouts=30", seed=1), random.Random(1), []
    for game in rough_openings(4 * count, 15, Rule.FREESTYLE):
        for _ in range(dice.randrange(4, 24)):
            if game.result is None:
                game.play(player.analyse(game).move)
        if game.result is None and abs(make_player("net:playouts=2000").analyse(game).value) < 0.7:
            games.append(game)
        if len(games) == count:
            break
    return games


def lock_share(game, ms):
    player, stop = make_player(f"net:ms={ms},threads=2"), Stop()
    player.prepare(game)
    with ThreadPoolExecutor(1) as other, patch.object(Worker, "play_out", only_on_this_thread):
        share = other.submit(held_share, player._searcher.tree.search.lock, stop.flag)
        player.analyse(game)
        stop.request()
    return share.result()


def only_on_this_thread(*given, play_out=Worker.play_out):
    if current_thread() is main_thread():
        play_out(*given)


def waiting_share(threads, held):
    """Of each thread's time, if playouts come to the lock at random: mean value analysis."""
    queue = 0.0
    for count in range(1, threads + 1):
        at_lock = held * (1 + queue)
        queue = count * at_lock / (1 - held + at_lock)
    return (at_lock - held) / (1 - held + at_lock)


def thread_counts():
    cores = usable_cores()
    return sorted({cores, *(2**power for power in range(cores.bit_length()))})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ms", type=int, default=100)
    parser.add_argument("--positions", type=int, default=30)
    options = parser.parse_args()
    games, counts = middle_games(options.positions), thread_counts()
    playouts = {count: [] for count in counts}
    for game in games:
        for count in counts:
            analysis = make_player(f"net:ms={options.ms},threads={count}").analyse(game)
            playouts[count].append(analysis.nodes)
    for count in counts:
        rate = 1000 * sum(playouts[count]) / len(games) / options.ms
        times = sum(playouts[count]) / sum(playouts[1])
        print(f"{count} threads: {rate:,.0f} playouts a second, {times:.2f} times one")
    held = median(lock_share(game, options.ms) for game in games)
    print(f"One thread holds the lock for {held:.1%} of its time. So, by a model of the queue:")
    for count in (2, 4, 8, 12, 16):
        waiting = waiting_share(count, held)
        print(f"{count} threads wait for {waiting:.1%}: {count * (1 - waiting):.1f} times one")


if __name__ == "__main__":
    main()
