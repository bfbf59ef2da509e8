"""The newest samples: a ring in memory, mirrored on disk by one file for each iteration.

A file is named for the positions that it holds, counted from the start of the run, so the
checkpoint's total says exactly which files belong to it. A run that took over another's replay
counts on from there.
"""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from gomoku_zero.errors import FileError, SettingError
from gomoku_zero.files import MIB, patiently, remove, write_whole
from gomoku_zero.game.symmetry import SYMMETRIES
from selfplay.samples import Examples, Sample, Samples, are_sound, unpack
from training.config import ReplaySettings

FORMAT_VERSION = 2
_FILE_NAME = re.compile(rf"v[1-{FORMAT_VERSION}]-(\d+)-(\d+)\.npy")
_FIELDS_OF_VERSION_1 = tuple(name for name in Sample.dtype.names or () if name != "draw")
_SMALLEST_WINDOW = 15_000
_BACKLOG_BATCHES = 8
_MEMORY_SHARE = 0.7  # the most of the machine's that the ring may take


class Replay:
    def __init__(
        self, settings: ReplaySettings, size: int, seed: int, reuse: float = 0.0, refill: int = 0
    ) -> None:
        """Each position is to be drawn `reuse` times. For `refill`, see `missing`."""
        self._settings, self.size, self.reuse, self._refill = settings, size, reuse, refill
        self._rng = np.random.default_rng(seed)
        self._ring = _new_ring(settings.capacity)
        self._next = 0  # the slot to write
        self._held = 0
        self._saved = self._loaded = 0  # of `total`
        self._oldest_file = 0  # the last of its positions, when the files were loaded
        self.total = 0
        self.left_behind = 0  # positions that the starting weights learned from, before `total`
        self.owed = 0.0  # draws

    def __len__(self) -> int:
        return self._held

    @property
    def window(self) -> int:
        """How many of the newest samples are drawn from. It grows with the run, at any speed."""
        newest = int(self._settings.window_share * (self.left_behind + self.total))
        return min(self._held, max(_SMALLEST_WINDOW, newest))

    @property
    def missing(self) -> int:
        """Positions that must come before any are drawn, if those of the weights' past are gone.

        Trained weights would trade what they know for a few games learned by heart.
        """
        gone, share = self.left_behind + self.total - self._held, self._settings.window_share
        if gone <= 0:
            return 0
        # The window grows meanwhile: it is full once held = share * (gone + held).
        window = round(gone * share / (1 - share)) if share < 1 else len(self._ring)
        wanted = min(self._refill, len(self._ring), max(_SMALLEST_WINDOW, window))
        return max(0, wanted - self._held)

    def offers(self, count: int) -> bool:
        """Whether the games so far call for so many draws."""
        return self.owed >= count and self._held > 0 and not self.missing

    def has_backlog(self, batch: int) -> bool:
        return self.offers(_BACKLOG_BATCHES * batch)

    def add(self, samples: Samples) -> None:
        self.total += len(samples)
        self._hold(samples)
        self.owed = 0.0 if self.missing else self.owed + self.reuse * len(samples)

    def _hold(self, samples: Samples) -> None:
        samples = samples[-len(self._ring) :]
        self._ring[(self._next + np.arange(len(samples))) % len(self._ring)] = samples
        self._next = (self._next + len(samples)) % len(self._ring)
        self._held = min(len(self._ring), self._held + len(samples))

    def newest(self, count: int) -> Samples:
        return self._ring[(self._next + np.arange(-count, 0)) % len(self._ring)]

    def draw(self, count: int) -> Examples:
        """Random samples from the window, each under a random symmetry."""
        self.owed -= count
        slots = (self._next - 1 - self._rng.integers(self.window, size=count)) % len(self._ring)
        return unpack(self._ring[slots], self._rng.integers(SYMMETRIES, size=count), self.size)

    def save(self, folder: Path) -> None:
        """Write what has been added since the last call."""
        if count := min(self.total - self._saved, self._held):
            name = f"v{FORMAT_VERSION}-{self.total - count:012d}-{self.total:012d}.npy"
            _write(folder / name, self.newest(count))
        self._saved = self.total

    def prune(self, folder: Path) -> None:
        """Delete the files that have left the ring. Call this once the checkpoint is safe.

        After the capacity was lowered, they go only twice as fast as new ones come.
        """
        replaced = self._oldest_file + 2 * (self.total - self._loaded)
        for end, file in _files(folder):
            if end <= min(self.total - len(self._ring), replaced):
                remove(file)

    def load(self, folder: Path, total: int, say: Callable[[str], None]) -> None:
        """Return to the state at the checkpoint that had seen `total` positions."""
        for end, file in _files(folder):
            if end > total:  # its iteration was cut short
                remove(file)
            else:
                self._add_file(file, say)
        self.total = self._saved = self._loaded = total
        self._oldest_file = min((end for end, _ in _files(folder)), default=total + 1) - 1

    def take_over(self, source: Path, folder: Path, total: int, say: Callable[[str], None]) -> None:
        """Like `load` from another run's folder, which is copied to `folder` and left as it is."""
        for end, file in _files(source):
            fits = total - len(self._ring) < end <= total
            if fits and (samples := self._add_file(file, say)) is not None:
                _write(folder / file.name, samples)
        self.total = self._saved = total

    def _add_file(self, file: Path, say: Callable[[str], None]) -> Samples | None:
        if (samples := _read(file, self.size)) is not None:
            self._hold(samples)
        elif file.exists():  # else a run that is still going has just pruned it
            say(f"{file} is damaged, so training goes on without its positions.")
        return samples


def stored_samples(folder: Path, size: int) -> Samples:
    """All that the files hold, oldest first."""
    parts = [np.zeros(0, Sample.dtype)]
    for _, file in _files(folder):
        if (samples := _read(file, size)) is not None:
            parts.append(samples)
        elif file.exists():  # else a run that is still going has just pruned it
            raise FileError(f"{file} is damaged; delete it to read the others")
    return np.concatenate(parts, dtype=Sample.dtype)


def _read(file: Path, size: int) -> Samples | None:
    try:
        samples: Samples = patiently(lambda: np.load(file, allow_pickle=False))
        if samples.dtype.names == _FIELDS_OF_VERSION_1:  # hardly any of its games were drawn
            stored, samples = samples, np.zeros(samples.shape, Sample.dtype)
            np.copyto(samples[list(_FIELDS_OF_VERSION_1)], stored, casting="equiv")
        samples = samples.astype(Sample.dtype, casting="equiv")
    except MemoryError:  # no fault of the file's
        raise
    except Exception:  # NumPy passes on whatever Python's parser makes of a damaged header
        return None
    return samples if samples.ndim == 1 and are_sound(samples, size) else None


def _new_ring(capacity: int) -> Samples:
    """The system hands out memory only as the ring fills, so it would run out hours from now."""
    needed, room = capacity * Sample.dtype.itemsize, _MEMORY_SHARE * psutil.virtual_memory().total
    if needed <= room:
        with suppress(MemoryError):
            return np.zeros(capacity, Sample.dtype)
    raise SettingError(
        f"replay.capacity = {capacity:,} needs {needed // MIB:,} MiB, more memory than is to be "
        "had here; lower it with --config"
    )


def _write(file: Path, samples: Samples) -> None:
    content = io.BytesIO()
    np.save(content, samples, allow_pickle=False)
    write_whole(file, content.getvalue())


def _files(folder: Path) -> list[tuple[int, Path]]:
    """Oldest first, each with the total at its end."""
    names = ((_FILE_NAME.fullmatch(file.name), file) for file in folder.glob("*.npy"))
    return sorted((int(name[2]), file) for name, file in names if name)
