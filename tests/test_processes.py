import signal
import subprocess
import time
from contextlib import closing
from multiprocessing.connection import wait

import pytest

from gomoku_zero.processes import WorkerProcess, map_unordered
from tests.terminal import press_ctrl_c, start_python

SLOW_TO_IMPORT = """
import multiprocessing, pathlib, time

def double(number):
    return 2 * number

if multiprocessing.current_process().name != "MainProcess":
    pathlib.Path(__file__).with_name("importing").touch()
    while not pathlib.Path(__file__).with_name("heard").exists():
        time.sleep(0.01)
    time.sleep(0.2)
"""
PARENT = """
import pathlib, time
from concurrent.futures import ThreadPoolExecutor
from gomoku_zero.processes import WorkerProcess
sys.path.append(sys.argv[1])
import slow

heard = pathlib.Path(sys.argv[1], "heard")
signal.signal(signal.SIGINT, lambda *_: heard.touch())
worker = {start}
worker.send(21)
print("started", flush=True)
while not heard.exists():
    time.sleep(0.01)
print(worker.receive())
"""
STARTS = {
    "main thread": "WorkerProcess(slow.double)",
    "another thread": "ThreadPoolExecutor().submit(WorkerProcess, slow.double).result()",
}


@pytest.mark.parametrize("start", STARTS)
def test_ctrl_c_reaches_the_parent_and_spares_a_worker_that_is_still_importing(tmp_path, start):
    (tmp_path / "slow.py").write_text(SLOW_TO_IMPORT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with start_python(PARENT.format(start=STARTS[start]), tmp_path, **pipes) as parent:
        try:
            assert parent.stdout.readline() == "started\n"
            deadline = time.monotonic() + 120
            while not (tmp_path / "importing").exists():
                assert time.monotonic() < deadline
                time.sleep(0.01)
            press_ctrl_c(parent)
            assert parent.communicate(timeout=120)[0] == "42\n"
        finally:
            parent.kill()


def test_a_worker_leaves_the_signals_of_the_terminal_to_its_parent():
    with closing(WorkerProcess(signal.raise_signal)) as worker:
        for name in {"SIGINT", "SIGBREAK", "SIGHUP"} & set(dir(signal)):
            worker.send(getattr(signal, name))
            assert worker.receive(120) is None


def test_more_workers_than_one_wait_takes_are_all_heard(monkeypatch):
    def wait_for_one(pipes, seconds):
        assert len(pipes) == 1
        return wait(pipes, seconds)

    monkeypatch.setattr("gomoku_zero.processes._MOST_PIPES", 1)
    monkeypatch.setattr("gomoku_zero.processes.wait", wait_for_one)
    assert sorted(map_unordered(abs, range(-5, 0), 3)) == [1, 2, 3, 4, 5]
