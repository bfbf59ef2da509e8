"""What befalls a night's run on a home computer, each simulated."""

import ctypes
import io
import os
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest

from gomoku_zero import files
from gomoku_zero.evaluation.int8 import quantize
from gomoku_zero.processes import ask_for_fast_cores
from tests.networks import model_bytes, pattern_samples, small_network
from training import clock
from training.config import ReplaySettings
from training.directory import MAX_SNAPSHOTS, RunDirectory
from training.progress.display import Display
from training.progress.events import Status
from training.replay import Replay


def test_the_clock_leaves_out_sleep_but_not_a_busy_moment():
    times = iter([100, 101, 111, 30_000, 30_001])
    awake = clock.AwakeClock(lambda: next(times))
    assert [awake.now() for _ in range(4)] == [101, 111, 111, 112]


def test_a_run_keeps_the_machine_awake_and_does_not_count_a_sleep(train_here, monkeypatch):
    source, slept, awake = clock._running_clock()._source, [0], []

    @contextmanager
    def running(**_):
        awake.append(True)
        yield SimpleNamespace(active=True)
        awake.append(False)

    def fall_asleep(*_):
        assert awake == [True]
        slept[0] = 8 * 3600

    sleepy = clock.AwakeClock(lambda: source() + slept[0])
    monkeypatch.setattr(clock, "_running_clock", lambda: sleepy)
    monkeypatch.setattr("wakepy.keep.running", running)
    monkeypatch.setattr(Display, "status", fall_asleep)
    assert train_here(minutes=30)[-1]["seconds"] < 3600
    assert awake == [True, False] and slept[0]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_paused_terminal_stops_no_training_and_loses_no_line(is_terminal, monkeypatch):
    class Paused(io.StringIO):
        def isatty(self):
            return is_terminal

        def write(self, text):
            assert goes_on.wait(60)
            return super().write(text)

    goes_on = threading.Event()
    monkeypatch.setattr(sys, "stderr", screen := Paused())
    monkeypatch.setattr("training.progress.display._PLAIN_LINE_SECONDS", 0)
    display = Display()
    display.status(Status(60, 0.5, 10, False, 1234))
    display.say("A rating")
    assert not screen.getvalue()
    goes_on.set()
    display.close()
    assert "A rating" in screen.getvalue() and "waits for 1,234" in screen.getvalue()


def test_windows_is_told_not_to_throttle(monkeypatch):
    calls = []
    kernel = SimpleNamespace(SetProcessInformation=lambda *given: calls.append(given))
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setattr("gomoku_zero.processes.sys", SimpleNamespace(platform="win32"))
    ask_for_fast_cores()
    ((_, kind, state, size),) = calls
    assert (kind, list(state), size) == (4, [1, 1, 0], 12)


def test_files_that_a_scanner_holds_for_a_while_are_waited_for(tmp_path, monkeypatch):
    tries = Counter()

    def held(action):
        def attempt(path, *arguments, **options):
            tries[action, path] += 1
            if tries[action, path] % 30:
                raise PermissionError(13, "The file is being used by another process")
            return action(path, *arguments, **options)

        return attempt

    monkeypatch.setattr(files, "_HELD_PAUSE_SECONDS", 0)
    for owner, name in ((Path, "replace"), (Path, "unlink"), (np, "load")):
        monkeypatch.setattr(owner, name, held(getattr(owner, name)))
    run, settings, said = RunDirectory(tmp_path), ReplaySettings(capacity=100), []
    replay, resumed = Replay(settings, 9, 0), Replay(settings, 9, 0)
    for _ in range(3):
        replay.add(pattern_samples()[:100])
        replay.save(run.replay)
    replay.prune(run.replay)
    resumed.load(run.replay, 300, said.append)
    assert (len(resumed), len(list(run.replay.iterdir())), said) == (100, 1, [])

    for step in range(MAX_SNAPSHOTS + 2):
        files.write_whole(run.snapshot(step), b"")
    run.thin_snapshots(set())
    (tmp_path / "model.onnx.12.partial").touch()
    monkeypatch.setattr("filelock.FileLock.release", lambda *_, **__: None)
    with run.locked():
        assert not list(tmp_path.glob("*.partial"))
    assert len(list(run.snapshot(0).parent.iterdir())) == MAX_SNAPSHOTS


def test_int8_works_for_a_user_whose_name_is_not_ascii(tmp_path, monkeypatch):
    infer, paths = onnx.shape_inference.infer_shapes_path, []

    def as_on_windows(*arguments):
        paths.extend(arguments)
        assert all(str(path).isascii() for path in arguments)
        infer(*arguments)

    (tmp_path / "张伟").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "张伟"))
    monkeypatch.setenv("PUBLIC", str(tmp_path))
    monkeypatch.setattr(onnx.shape_inference, "infer_shapes_path", as_on_windows)
    assert b"QuantizeLinear" in quantize(model_bytes(small_network()), 9)
    assert paths and tempfile.gettempdir().endswith("张伟")


HANGING_UP = """
import sys
from training.commands.host import catching_requests_to_stop
with catching_requests_to_stop() as interrupted:
    print("training", flush=True)
    while not interrupted.wait(0.01):
        pass
    print("saving", flush=True)
    open(sys.argv[1], "w").close()
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGHUP")
def test_closing_the_terminal_is_a_request_to_save(tmp_path):
    import pty
    import signal

    terminal, theirs = pty.openpty()
    trainer = subprocess.Popen(
        [sys.executable, "-c", HANGING_UP, tmp_path / "saved"],
        cwd=Path(__file__).parents[2],
        stdout=theirs,
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # even under nohup
    )
    os.close(theirs)
    with os.fdopen(terminal, "rb") as screen:
        assert screen.readline().strip() == b"training"
    trainer.send_signal(signal.SIGHUP)
    assert trainer.wait(60) == 0 and (tmp_path / "saved").exists()


def test_a_run_that_can_never_learn_ends_and_says_why(train_here, capsys):
    last = train_here(minutes=0.01, steps=0, learner={"sample_reuse": 0.0001})[-1]
    assert last["step"] == 0 < last["games"]
    assert "too few games for a learning step" in capsys.readouterr().out


@pytest.mark.parametrize("memory", [2**30, 2**50], ids=["too small", "promised and refused"])
def test_a_replay_too_large_for_memory_is_refused_at_once(memory, monkeypatch):
    def refuse(*_):
        raise MemoryError

    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=memory))
    if memory > 2**40:
        monkeypatch.setattr("training.replay.np", SimpleNamespace(zeros=refuse, random=np.random))
    with pytest.raises(ValueError, match=r"replay\.capacity = 50,000,000 needs 13,542 MiB"):
        Replay(ReplaySettings(capacity=50_000_000), 15, 0)
