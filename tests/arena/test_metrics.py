import pytest

from gomoku_zero.arena.metrics import read_metrics
from gomoku_zero.errors import FileError

LINE = (
    '{"iteration": 1, "step": 9, "seconds": 1.5, "games": 3, "evaluations": 0, '
    '"selfplay_seconds": 1}'
)


def test_a_file_saved_by_notepad_reads_like_a_clean_one(tmp_path):
    (tmp_path / "metrics.jsonl").write_bytes(f"{LINE}\r\n\r\n{LINE}".encode("utf-16"))
    assert [row["seconds"] for row in read_metrics(tmp_path)] == [1.5, 1.5]


@pytest.mark.parametrize("seconds", ["NaN", "Infinity", "null", '"1.5"', "1e999", ""])
def test_a_total_that_is_no_number_is_named_by_its_line(tmp_path, seconds):
    (tmp_path / "metrics.jsonl").write_text(f"{LINE}\n{LINE.replace('1.5', seconds)}\n")
    with pytest.raises(FileError, match="line 2"):
        read_metrics(tmp_path)
