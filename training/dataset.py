"""A run's replay, for experiments of one's own."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.errors import FileError
from selfplay.samples import Sample, Samples, unpack_as_played
from training.directory import RunDirectory
from training.replay import stored_samples
from training.run.recovery import last_whole_checkpoint


class SampleSet:
    """Oldest first, and each as it was played. A torch `DataLoader` takes it as it is."""

    def __init__(self, samples: Samples, size: int) -> None:
        self._samples, self.size = samples, size

    def __len__(self) -> int:
        return len(self._samples)

    def __getitem__(
        self, index: int
    ) -> tuple[NDArray[np.float32], NDArray[np.float32], np.float32]:
        """The planes [4, size, size], and the targets: a policy [size * size] and a value."""
        one = self._samples[[index]].astype(Sample.dtype)  # pickling forgets that it is aligned
        planes, policies, values, _ = unpack_as_played(one, self.size)
        return planes[0].astype(np.float32), policies[0], values[0]


def load_samples(run_dir: str | Path) -> SampleSet:
    """The positions that a run holds in its replay. Nothing in the run is changed."""
    run = RunDirectory(Path(run_dir))
    if not run.can_resume:
        raise FileError(f"{run.root} holds no checkpoint; give a run directory of train.py")
    size = last_whole_checkpoint(run)[0].info.size
    return SampleSet(stored_samples(run.replay, size), size)
