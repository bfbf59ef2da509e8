"""A real Ray cluster on one machine.

Ray contacts outside addresses whatever its settings, so it runs only in a network namespace that
has nothing but loopback. Every process there ends with the first.
"""

import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
ADDRESS = "127.0.0.1:6379"
PATIENCE_SECONDS = 100  # only a failing test waits so long


def _in_namespace(*command):
    user = ["--map-root-user"] if os.geteuid() else []
    unshare = ["unshare", *user, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    # The shell stays, as process 1, to reap orphans.
    return [*unshare, "sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh", *command]


def can_isolate():
    try:
        return sys.platform == "linux" and not subprocess.run(_in_namespace("true")).returncode
    except OSError:
        return False


def is_isolated():
    up = [name for name, stats in psutil.net_if_stats().items() if stats.isup]
    return up == ["lo"] and "GOMOKU_TEST_ISOLATED" in os.environ


def run_isolated(*arguments):
    """Run Python with these arguments in a new namespace. Returns its exit status."""
    with tempfile.TemporaryDirectory() as folder:  # a short path, as it holds sockets
        environment = os.environ | {
            "GOMOKU_TEST_ISOLATED": "1",
            "PYTHONPATH": str(ROOT),
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_worker_niceness": "0",  # or a busy machine would starve the workers
            # Notice a dead node soon. A slow one still has ten seconds for each answer.
            "RAY_health_check_initial_delay_ms": "0",
            "RAY_health_check_period_ms": "500",
        }
        command = _in_namespace(sys.executable, *arguments)
        return subprocess.run(command, cwd=ROOT, env=environment, timeout=1800).returncode


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


def hosts(parent=None):
    """The processes of our actors: all, or those under `parent`."""
    found = []
    for process in parent.children(recursive=True) if parent else psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if "".join(process.cmdline()).startswith("ray::Host"):
                found.append(process)
    return found


def _start(name, cpus, *options, **environment):
    assert is_isolated()
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", *options]
    command += [f"--node-name={name}", f"--num-cpus={cpus}", "--node-ip-address=127.0.0.1"]
    command += ["--object-store-memory=100000000", "--min-worker-port=0", "--max-worker-port=0"]
    return psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)


def start_head(cpus):
    head = _start("head", cpus, "--head", "--include-dashboard=false", "--num-gpus=0")
    wait_until(Path(os.environ["RAY_TMPDIR"], "ray", "ray_current_cluster").exists)
    return head


def start_node(name, cpus=1, gpus=0, **environment):
    return _start(name, cpus, f"--address={ADDRESS}", f"--num-gpus={gpus}", **environment)


def kill(node):
    """As a power cut would: no process gets to say goodbye."""
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in [node, *node.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    node.wait()
