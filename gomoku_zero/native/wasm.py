"""Compiled functions as a WebAssembly module.

Numba turns each function into LLVM's code as usual, but for a processor whose only feature is
`simd128`. The pieces are joined, optimised once, and written as one object file. With nothing to
link it to, that file runs as it is: its data starts at address zero, and it imports its memory,
its stack pointer and a few functions of the C library.

All this happens in a process of its own, in which no compiled function can be called.
"""

import gzip
import subprocess
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numba
from llvmlite import binding, ir
from numba.core import codegen, typeinfer
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target

from gomoku_zero.errors import FileError
from gomoku_zero.files import write_whole
from gomoku_zero.native import compiled as native
from gomoku_zero.native.cache import cache_directory
from gomoku_zero.native.image import WORD

_TRIPLE = "wasm32-unknown-unknown"
_FEATURES = "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext,+mutable-globals"
_CPU = "mvp"  # and so no features but those, which every browser has had since 2023
# On x86 the first takes five instructions, for a case that no weight has. The second takes one.
_PRODUCT, _RELAXED_PRODUCT = "llvm.wasm.q15mulr.sat.signed", "llvm.wasm.relaxed.q15mulr.signed"
_LENGTH_BYTES = 4


class Modules(NamedTuple):
    """Both give the same answers."""

    plain: bytes
    relaxed: bytes  # faster on x86, where the browser has relaxed SIMD

    def joined(self) -> bytes:
        return len(self.plain).to_bytes(_LENGTH_BYTES) + self.plain + self.relaxed

    @classmethod
    def split(cls, data: bytes) -> "Modules":
        end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES])
        return cls(data[_LENGTH_BYTES:end], data[end:])


def built_modules(source: str, on_compiling: Callable[[], None]) -> Modules:
    """The module that exports the `EXPORTS` of the Python module with this name.

    Each takes one argument, by the address that `image` gives it, and returns zero unless it has
    raised an exception. The latest module is kept with the other machine code.
    """
    file = native._SOURCE_ROOT.joinpath(*source.split(".")).with_suffix(".py")
    versions = native._fingerprint(file), native._fingerprint(Path(__file__)), numba.__version__
    key, kept = f"{versions}\n".encode(), cache_directory() / "webassembly.gz"
    with suppress(OSError, EOFError, zlib.error):
        if (found := gzip.decompress(kept.read_bytes())).startswith(key):
            return Modules.split(found.removeprefix(key))
    on_compiling()
    command = [sys.executable, "-m", __name__, source]
    module = subprocess.run(command, cwd=native._SOURCE_ROOT, stdout=subprocess.PIPE, check=True)
    with suppress(FileError):  # `compiled` has warned of that
        write_whole(kept, gzip.compress(key + module.stdout))
    return Modules.split(module.stdout)


def _machine(features: str) -> Any:
    target = binding.Target.from_triple(_TRIPLE)
    return target.create_target_machine(_CPU, features, 3, "static", "default")


class _Piece(codegen.CPUCodeLibrary):  # type: ignore[misc]
    """Adds its code to the one program, instead of optimising and loading it."""

    def add_llvm_module(self, module: Any) -> None:
        self.codegen.program.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _Target(codegen.JITCPUCodegen):  # type: ignore[misc]
    _library_class = _Piece

    def __init__(self) -> None:
        binding.initialize_all_targets()
        binding.initialize_all_asmprinters()
        self.machine = _machine(_FEATURES)
        self._is_set_up = False  # Numba's own constructor makes a module for this machine
        super().__init__("wasm")
        self._is_set_up = True
        self.program = binding.parse_assembly(str(self._create_empty_module("program")))

    def _create_empty_module(self, name: str) -> Any:
        module = super()._create_empty_module(name)
        if self._is_set_up:
            module.triple, module.data_layout = _TRIPLE, str(self.machine.target_data)
        return module

    def magic_tuple(self) -> tuple[str, str, str]:
        return _TRIPLE, _CPU, _FEATURES

    def set_env(self, name: str, environment: Any) -> None:
        pass

    def insert_unresolved_ref(self, builder: Any, kind: Any, name: str) -> Any:
        return builder.module.globals.get(name) or ir.Function(builder.module, kind, name)


class _OnDemand(CPUDispatcher):  # type: ignore[misc]
    """In place of `compiled`: the same types, but only for the functions that are called."""

    def __init__(self, function: Callable[..., Any]) -> None:
        options = {"nopython": True, "no_cpython_wrapper": True, **native._OPTIONS}
        super().__init__(function, targetoptions=options)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        if not self.is_compiling:
            self.result()
        return super().get_call_template(arguments, keywords)

    def result(self) -> Any:
        kinds = self.py_func.__annotations__
        types = {name: native._machine_type(kind) for name, kind in kinds.items()}
        signature = types.pop("return")(*types.values())
        if signature.args not in self.overloads:
            with typeinfer.register_dispatcher(self):
                self.compile(signature)
            self.disable_compile()
        return self.overloads[signature.args]


def _entrance(program: Any, name: str, inner: str) -> str:
    """Numba passes the members of a tuple, and the fields of an array, as separate arguments."""
    _, _, *kinds = (str(each.type) for each in program.get_function(inner).arguments)
    loads = "".join(
        f"%at{n} = getelementptr i8, ptr %words, i32 {WORD * n}\n%w{n} = load {kind}, ptr %at{n}\n"
        for n, kind in enumerate(kinds)
    )
    words = ", ".join(f"{kind} %w{n}" for n, kind in enumerate(kinds))
    return f"""
        declare i32 @"{inner}"(ptr, ptr, {", ".join(kinds)})
        define i32 @{name}(ptr %words) "wasm-export-name"="{name}" {{
            %result = alloca ptr
            %exception = alloca ptr
            {loads}
            %status = call i32 @"{inner}"(ptr %result, ptr %exception, {words})
            ret i32 %status
        }}"""


def _compile(source: str) -> Modules:
    with global_compiler_lock:
        target = cpu_target.target_context._internal_codegen = _Target()
    native.compiled = _OnDemand
    program, exports = target.program, import_module(source).EXPORTS
    header = str(target._create_empty_module("entrance"))
    for each in exports:
        inner = each.result().fndesc.llvm_func_name
        program.link_in(binding.parse_assembly(header + _entrance(program, each.__name__, inner)))
    names = {each.__name__ for each in exports}
    for symbol in (*program.functions, *program.global_variables):
        if not symbol.is_declaration and symbol.name not in names:
            symbol.linkage = "internal"
    passes = binding.create_pass_builder(target.machine, binding.PipelineTuningOptions(3))
    passes.getModulePassManager().run(program, passes)
    relaxed = binding.parse_assembly(str(program).replace(_PRODUCT, _RELAXED_PRODUCT))
    machine = _machine(f"{_FEATURES},+relaxed-simd")
    return Modules(target.machine.emit_object(program), machine.emit_object(relaxed))


if __name__ == "__main__":
    sys.stdout.buffer.write(_compile(sys.argv[1]).joined())
