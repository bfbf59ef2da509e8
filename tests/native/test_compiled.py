"""A compile cache that is damaged, full or unwritable costs time, and nothing else."""

import errno

import numba
import pytest
from numba.core.caching import IndexDataCacheFile
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target

from gomoku_zero.native import compiled
from gomoku_zero.native.lean import load_lean


def double(number: int) -> int:
    return 2 * number


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GOMOKU_ZERO_CACHE", str(tmp_path / "cache"))
    compiled._warn_once.cache_clear()
    return tmp_path / "cache"


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_truncated_file_is_compiled_again(cache, suffix, kept, caplog):
    compiled.compiled(double)
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert compiled.compiled(double)(4) == 8
    assert ["was damaged" in line for line in caplog.messages] == [True]
    assert compiled.compiled(double).stats.cache_hits


def test_a_function_that_was_loaded_lean_can_be_compiled_into_a_caller(cache, monkeypatch):
    generator = cpu_target.target_context.codegen()
    monkeypatch.setattr(generator, "_library_class", generator._library_class)  # to restore it
    compiled.compiled(double)
    load_lean()
    loaded = compiled.compiled(double)
    (overload,) = loaded.overloads.values()
    assert overload.library._shared_module is None
    assert numba.njit(lambda number: loaded(number) + 1)(4) == 9


def test_a_full_disk_is_said_once(cache, monkeypatch, caplog):
    def save(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", save)
    assert [compiled.compiled(double)(number) for number in (1, 2)] == [2, 4]
    (line,) = caplog.messages
    assert "No space left" in line and "GOMOKU_ZERO_CACHE" in line


def test_without_a_folder_to_write_to_nothing_is_cached_elsewhere(cache, caplog):
    cache.touch()  # a file in the folder's place stops even root
    function = compiled.compiled(double)
    assert (function(4), function.stats.cache_path) == (8, None)
    assert "Cannot write" in caplog.text


def test_a_fault_in_the_function_is_not_blamed_on_the_cache(cache, caplog):
    def faulty(number: int) -> int:
        return number.upper()

    with pytest.raises(NumbaError):
        compiled.compiled(faulty)
    assert not caplog.messages
