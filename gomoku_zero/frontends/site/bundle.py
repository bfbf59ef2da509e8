"""The engine's files: its code, its memory for each model, and the manifest that describes them."""

import gzip
import json
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gomoku_zero import __version__
from gomoku_zero.errors import ModelError
from gomoku_zero.evaluation.fastest import compiled_form_of_file
from gomoku_zero.evaluation.model import MODEL_NAME, SHIPPED_MODELS, Model
from gomoku_zero.evaluation.onnx_evaluator import arrays_in
from gomoku_zero.evaluation.star.weights import StarWeights, is_star
from gomoku_zero.files import MIB
from gomoku_zero.frontends.site.engine.memory import MOST_TOP, Answer, Question, new_engines
from gomoku_zero.frontends.site.engine.tables import without_tables
from gomoku_zero.frontends.web.roster import SHIPPED
from gomoku_zero.frontends.web.rule_names import RuleName
from gomoku_zero.game.board import STRIDE, cell_at
from gomoku_zero.game.rules import MAX_SIZE, MIN_SIZE
from gomoku_zero.native.compiled import Record
from gomoku_zero.native.image import Image
from gomoku_zero.native.wasm import built_modules
from gomoku_zero.players.levels import LEVELS
from gomoku_zero.players.player import DEFAULT_MS, ENDLESS_MS
from gomoku_zero.search.mcts.searcher import NO_LIMIT
from gomoku_zero.search.mcts.settings import playing_settings

_EXPORTS = "gomoku_zero.frontends.site.engine.exports"
_IMAGE_START = 4 * MIB  # the code's own data lies at zero, and its stack grows down from here
_STACK_BYTES = 2 * MIB


def engine_files(models: Sequence[Model], on_compiling: Callable[[], None]) -> dict[str, bytes]:
    """By their paths in the site."""
    files, described = {}, {}
    for model in models:
        rule = RuleName.of(model.info.kind).value
        files[f"engine/{rule}.bin"], described[rule] = _memory_for(model)
    for name, code in built_modules(_EXPORTS, on_compiling)._asdict().items():
        assert len(code) < _IMAGE_START - _STACK_BYTES, "its data could reach the stack"
        files[f"engine/code-{name}.bin"] = _packed(code)
    manifest = {
        "version": __version__,
        "models": described,
        "levels": {number: level._asdict() for number, level in LEVELS.items()},
        "usualMs": DEFAULT_MS,
        "most": {"top": MOST_TOP, "playouts": NO_LIMIT, "ms": ENDLESS_MS},
        "cells": {"first": cell_at(0, 0), "stride": STRIDE},
        "imageStart": _IMAGE_START,
        "fields": {"question": _fields(Question), "answer": _fields(Answer)},
    }
    return files | {"engine/manifest.json": json.dumps(manifest).encode()}


def _packed(data: bytes) -> bytes:
    """A static host may not compress. The name is not .gz, or else it might decompress."""
    return gzip.compress(data, mtime=0)


def _fields(record: type[Record]) -> dict[str, tuple[str, int, tuple[int, ...]]]:
    """The type, the offset and the shape of each."""
    fields: Mapping[str, Any] = record.dtype.fields or {}
    return {name: (each[0].base.name, each[1], each[0].shape) for name, each in fields.items()}


def _memory_for(model: Model) -> tuple[bytes, dict[str, Any]]:
    info = model.info
    sizes = [size for size in range(MIN_SIZE, MAX_SIZE + 1) if model.knows(size)]
    engines = new_engines(
        [info.kind._replace(size=size) for size in sizes],
        *without_tables(_compiled_weights(model), arrays_in(model.data)),
        playing_settings(info.tactics),
    )
    image = Image(engines, _IMAGE_START)
    return _packed(image.data), {
        "name": _name(model),
        "size": info.size,
        "games": info.games,
        "engines": dict(zip(sizes, image.arguments, strict=True)),
        "question": image.address(engines[0].question),
        "answer": image.address(engines[0].answer),
        "end": image.end,
    }


def _name(model: Model) -> str:
    """As a server shows it. The rest of its path is not for the public."""
    if model.path in SHIPPED_MODELS.values():
        return SHIPPED
    path = model.path.resolve()
    return path.parent.name if path.name == MODEL_NAME else path.name


def _compiled_weights(model: Model) -> StarWeights:
    log = logging.getLogger(compiled_form_of_file.__module__)
    log.disabled = True  # it would promise that ONNX Runtime plays instead
    try:
        weights = compiled_form_of_file(model.data, model.info.size)
    finally:
        log.disabled = False
    if weights is None:
        is_edited = is_star(arrays_in(model.data))
        kind = "a star that compiled code does not fit" if is_edited else "not a star network"
        raise ModelError(
            f"{model.path} is {kind}, and a site runs only compiled code; train the default "
            "network, or run this one in onnxruntime-web, as examples/onnxruntime_web does"
        )
    return weights
