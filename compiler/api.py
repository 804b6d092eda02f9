"""The Python interface. Each call imports what it needs, so that the command line starts quickly."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .boards.target import HOST, Target, list_targets
from .catalog.readers import ReadOptions
from .core.changes import Change
from .core.errors import BynameError
from .core.options import ContextOptions, SeededTree, TfliteMicro
from .core.resolver import Resolver, check_catalog
from .train.recipe import FINE_TUNING_RECIPE, Recipe

if TYPE_CHECKING:
    from .analysis.evaluation import Evaluation
    from .flashing import FlashResult
    from .harness.apply_changes import UpdateResult
    from .harness.verification import Verdict
    from .output.catalog_diff import CatalogUpdate
    from .pipeline.builder import Build
    from .train.adaptation import Adaptation

StrPath = str | os.PathLike[str]

REFERENCE, TFLM = "reference", "tflm"
DEFAULT_OUTPUT = "byname-out"


def build(
    catalogs: StrPath | Sequence[StrPath] = (),
    output: StrPath = DEFAULT_OUTPUT,
    *,
    target: StrPath = HOST,
    model: StrPath = "default",
    max_flash: int | None = None,
    max_ram: int | None = None,
    cc: str | None = None,
    reading: ReadOptions | None = None,
    context: ContextOptions | None = None,
    features: Sequence[str] = (),
    patterns: StrPath | None = None,
    speller: str | None = None,
    tree: SeededTree | None = None,
    tflm: TfliteMicro | None = None,
    empty: str | Sequence[str] = (),
    updates: bool = True,
) -> Build:
    """Compile `catalogs` into the directory `output`, and return the result. A failed build leaves the directory
    unchanged.

    `target` is a name or a directory. `max_flash` and `max_ram` limit the library's bytes, as `cc` compiles it.
    `model` is "default", "small" or a file. `reading` selects columns and resolves ambiguous files. `context`
    configures description signatures. `features` are compiled even if the catalogs do not need them. `patterns` is a
    file for `find`. `speller`, "starts" or "words", adds a prefix index for `complete`. `tree` selects SmallER's
    projection tree, and `tflm` runs the encoder on TFLite Micro. `empty` names catalogs that start without entries.
    Without `updates`, the test firmware accepts no changes either.
    """
    from .boards.budget import MemoryLimits
    from .pipeline.builder import BuildRequest, run_build

    files = [catalogs] if isinstance(catalogs, str | os.PathLike) else catalogs
    return run_build(
        BuildRequest(
            catalogs=[*map(Path, files)],
            output_directory=Path(output),
            target=target,
            model=os.fspath(model),
            memory_limits=MemoryLimits(max_flash, max_ram, cc),
            reading=reading or ReadOptions(),
            context=context or ContextOptions(),
            features=features,
            patterns=None if patterns is None else Path(patterns),
            prefix_index_mode=speller,
            tree=tree,
            tflm=tflm,
            empty=[empty] if isinstance(empty, str) else empty,
            updates=updates,
        )
    )


def load(folder: StrPath, on: str = REFERENCE) -> Resolver:
    """Open a build on `reference`, `host`, `emulator`, `board`, `tflm`, a serial port or a pyserial URL."""
    from .output.directory import TFLITE, open_build_directory
    from .output.saved_changes import load_current_image
    from .reference.resolver import Reference

    build_directory = open_build_directory(Path(folder))
    if on == REFERENCE:
        return Reference(*load_current_image(build_directory))
    if on == TFLM:
        from .harness.interpreter import create_tflm_encoder

        model, image = load_current_image(build_directory)
        return Reference(model, image, create_tflm_encoder(build_directory.read_file(TFLITE), model.encoder))
    from .harness.connect import connect_device

    return connect_device(build_directory, on)


def update(
    folder: StrPath, changes: Change | Iterable[Change] | CatalogUpdate, on: str = REFERENCE, *, resend: bool = False
) -> UpdateResult:
    """Apply `changes` to the build in `folder`, in order, and save them there for the reference, the host and the
    emulator.

    A board gets only the changes that are made `on` it, or all with `resend`. If any change is invalid, none is
    applied. If a device rejects one, the earlier ones remain.
    """
    from .harness.apply_changes import apply_changes
    from .output.catalog_diff import CatalogUpdate

    request = (
        changes if isinstance(changes, CatalogUpdate) else [changes] if isinstance(changes, Change) else [*changes]
    )
    return apply_changes(Path(folder), request, None if on in (REFERENCE, TFLM) else on, resend)


def flash(folder: StrPath, *, port: str | None = None, probe: str | None = None) -> FlashResult:
    """Write a build's firmware to its board, and check it. The port or probe is found if there is only one."""
    from .flashing import flash_build
    from .output.directory import open_build_directory

    return flash_build(open_build_directory(Path(folder)), port, probe)


def verify(folder: StrPath, on: str | None = None, *, limit: int | None = None) -> Verdict:
    """Compare a device with the reference: by default the emulator, or the host if the target has none.

    Every name is sent, and generated variants of them; or at most `limit` of each.
    """
    from .harness.apply_changes import check_device_changes
    from .harness.connect import get_default_device
    from .harness.device import Device
    from .harness.verification import compare_resolvers
    from .output.directory import open_build_directory
    from .output.saved_changes import load_current_image
    from .reference.resolver import Reference

    if on == REFERENCE:
        raise BynameError("the reference cannot be verified against itself. Verify on host, emulator, tflm or a port.")
    if limit is not None and limit < 1:
        raise BynameError(f"the limit must be at least 1, got {limit}")
    build_directory = open_build_directory(Path(folder))
    location = on or get_default_device(build_directory)
    if build_directory.has_outdated_library and location not in (HOST, TFLM):
        raise BynameError(f"{folder}: byname 0.1.0 built this firmware. Run `byname build` again, and then verify.")
    reference = Reference(*load_current_image(build_directory))
    with load(folder, location) as device:
        if isinstance(device, Device):
            check_device_changes(device, build_directory)
        return compare_resolvers(reference, device, limit)


def evaluate(
    folder: StrPath,
    queries: StrPath,
    on: str = REFERENCE,
    *,
    catalog: str | None = None,
    strictness: int = 0,
    min_probability: float | None = None,
    peers: bool = False,
) -> Evaluation:
    """Resolve the labelled mentions in the table `queries`, and return the metrics. `peers` adds the recall of
    RapidFuzz and TF-IDF, if they are installed."""
    from .analysis.evaluation import compute_baseline_recalls, evaluate_queries, read_queries
    from .output.directory import open_build_directory
    from .output.saved_changes import load_current_image

    _, image = load_current_image(open_build_directory(Path(folder)))
    check_catalog(catalog, image.all_catalogs)
    labelled = read_queries(Path(queries), image, catalog)
    with load(folder, on) as resolver:
        evaluation = evaluate_queries(resolver, labelled, catalog, strictness, min_probability)
    return replace(evaluation, peers=compute_baseline_recalls(image, labelled, catalog)) if peers else evaluation


def train_model(
    data: StrPath | None,
    output: StrPath,
    recipe: Recipe | None = None,
    *,
    catalogs: Sequence[StrPath] = (),
    pairs: Sequence[StrPath] = (),
    base: StrPath | None = None,
) -> Adaptation | None:
    """Train a model on the names and pairs in `data`, and on any further `catalogs` and recognised `pairs`; or
    fine-tune the model `base` on them. Called again after an interruption, it resumes.

    With `base` and `pairs` but no `data`, it returns the held-out results by which it chose the model to write.
    """
    try:
        from .train.run import TrainingSources, run_training
    except ModuleNotFoundError as error:
        raise BynameError(
            f"training needs {error.name}. Install byname with its train extra: pip install '.[train]'"
        ) from error
    try:
        return run_training(
            TrainingSources(None if data is None else Path(data), [*map(Path, catalogs)], [*map(Path, pairs)]),
            Path(output),
            recipe or (Recipe() if base is None else FINE_TUNING_RECIPE),
            None if base is None else os.fspath(base),
        )
    except OSError as error:
        raise BynameError(f"{output}: cannot write the model: {error.strerror}") from error


def targets() -> list[Target]:
    """Return every target that `build` accepts."""
    return list_targets()
