import numpy as np
import pytest

from tests.networks import pattern_samples
from training.config import ReplaySettings
from training.replay import Replay


def numbered(first, count):
    """Samples whose values tell their order."""
    samples = np.repeat(pattern_samples()[:1], count)
    samples["value"] = np.arange(first, first + count) / 2**16
    return samples


def numbers(values):
    return (values * 2**16).astype(int).tolist()


def new_replay(capacity=100):
    return Replay(ReplaySettings(capacity=capacity), 9, seed=0)


@pytest.mark.parametrize("chunk", [7, 100, 250])
def test_only_the_newest_are_held(chunk):
    replay = new_replay()
    for first in range(0, 500, chunk):
        replay.add(numbered(first, chunk))
    assert len(replay) == 100
    assert set(numbers(replay.draw(3000).values)) == set(range(replay.total - 100, replay.total))


def test_the_window_grows_with_the_run():
    replay = new_replay(60_000)
    replay.add(numbered(0, 50_000))
    assert 30_000 <= min(numbers(replay.draw(1000).values)) < 31_000


@pytest.mark.parametrize(
    ("left_behind", "held", "missing"),
    [
        (0, 5_000, 0),
        (1_000_000, 30_000, 20_000),  # to the 50,000 that were asked for
        (60_000, 20_000, 20_000),  # to 40% of all 100,000 by then
        (50_000, 50_000, 0),
    ],
)
def test_nothing_is_drawn_or_owed_until_positions_left_behind_are_made_up_for(
    left_behind, held, missing
):
    replay = Replay(ReplaySettings(capacity=60_000), 9, 0, reuse=2, refill=50_000)
    replay.left_behind = left_behind
    replay.add(numbered(0, held))
    assert (replay.missing, replay.offers(1)) == (missing, not missing)
    assert replay.owed == (0 if missing else 2 * held)


@pytest.mark.parametrize("share", [0.1, 0.4, 1])
@pytest.mark.parametrize("left_behind", [10, 33_333, 1_000_000])
def test_the_wait_is_as_long_as_it_was_said_to_be(left_behind, share):
    replay = Replay(ReplaySettings(capacity=60_000, window_share=share), 9, 0, refill=50_000)
    replay.left_behind = left_behind
    replay.add(numbered(0, replay.missing - 1))
    assert replay.missing == 1
    replay.add(numbered(0, 1))
    assert replay.missing == 0


def test_a_lower_capacity_deletes_files_only_as_new_ones_come(tmp_path):
    replay, smaller = new_replay(1000), new_replay(100)
    for first in range(0, 800, 40):
        replay.add(numbered(first, 40))
        replay.save(tmp_path)
    smaller.load(tmp_path, 800, print)
    counts = []
    for _ in range(20):
        smaller.prune(tmp_path)
        counts.append(len(list(tmp_path.iterdir())))
        smaller.add(numbered(0, 40))
        smaller.save(tmp_path)
    assert counts == [*range(20, 2, -1), 3, 3]


def test_loading_returns_to_the_checkpoint_and_the_folder_stays_bounded(tmp_path):
    replay = new_replay()
    for first in range(0, 400, 40):
        replay.prune(tmp_path)
        replay.add(numbered(first, 40))
        replay.save(tmp_path)
    assert len(list(tmp_path.iterdir())) == 4

    resumed = new_replay()
    resumed.load(tmp_path, 360, print)  # the last checkpoint was never written
    assert numbers(resumed.newest(len(resumed))["value"]) == list(range(260, 360))
    assert len(list(tmp_path.iterdir())) == 3


IN_THE_HEADER = {
    "open bracket": (b"), }", b"), {"),
    "no such type": (b"'<f", b"',f"),
    "start of a zip": (b"\x93NUM", b"PK\3\4"),
}


@pytest.mark.parametrize("damage", ["cut", "off the board", "pickle", *IN_THE_HEADER])
def test_a_damaged_file_is_named_and_the_rest_is_kept(tmp_path, damage):
    replay, said = new_replay(), []
    for first in (0, 40):
        replay.add(numbered(first, 40))
        replay.save(tmp_path)
    file = min(tmp_path.iterdir())
    if damage == "cut":
        file.write_bytes(file.read_bytes()[:-9])
    elif damage in IN_THE_HEADER:
        file.write_bytes(file.read_bytes().replace(*IN_THE_HEADER[damage], 1))
    else:
        samples = numbered(0, 40)
        samples["points"] = 9999
        np.save(file, np.array([{}]) if damage == "pickle" else samples)
    resumed = new_replay()
    resumed.load(tmp_path, 80, said.append)
    assert (len(resumed), resumed.total) == (40, 80)
    assert file.name in said[0]


def test_taking_over_copies_what_fits_and_leaves_the_source_as_it_is(tmp_path):
    source, folder, replay, said = tmp_path / "old", tmp_path / "new", new_replay(400), []
    for first in range(0, 400, 40):
        replay.add(numbered(first, 40))
        replay.save(source)
    files = sorted(source.iterdir())
    files[7].write_bytes(b"damaged")

    heir = new_replay()
    heir.take_over(source, folder, 360, said.append)  # the last file is ahead of its checkpoint
    assert sorted(source.iterdir()) == files
    assert [file.name for file in sorted(folder.iterdir())] == [files[6].name, files[8].name]
    assert said == [f"{files[7]} is damaged, so training goes on without its positions."]

    heir.add(numbered(1000, 10))
    heir.save(folder)
    resumed = new_replay()
    resumed.load(folder, 370, print)
    expected = [*range(240, 280), *range(320, 360), *range(1000, 1010)]
    assert numbers(resumed.newest(len(resumed))["value"]) == expected
