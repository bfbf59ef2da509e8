"""Compiled functions in less memory, for a process that has a limit.

With the machine code from its cache, Numba loads each function's LLVM code, in case a caller has to
be compiled. That takes 60 MiB in all and is hardly ever read, so here it waits compressed.
"""

import zlib
from typing import Any

from llvmlite import binding
from numba.core import codegen
from numba.core.registry import cpu_target

_FASTEST = 1


class _LeanLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    _packed = b""

    @classmethod
    def _unserialize(cls, generator: Any, state: Any) -> Any:
        library, (_, _, (_, bitcode)) = super()._unserialize(generator, state), state
        library._shared_module, library._packed = None, zlib.compress(bitcode, _FASTEST)
        return library

    def _get_module_for_linking(self) -> Any:
        if self._packed:
            self._shared_module = binding.parse_bitcode(zlib.decompress(self._packed))
            self._packed = b""
        return super()._get_module_for_linking()


def load_lean() -> None:
    """For the functions that are loaded from now on. They take a little longer to load."""
    cpu_target.target_context.codegen()._library_class = _LeanLibrary
