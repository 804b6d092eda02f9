"""Builds an output directory from catalog files: the library, the model, the image and the firmware."""

import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from ..analysis.cost_bound import compute_worst_case_instructions
from ..analysis.review import Analysis, analyze_build
from ..analysis.review.html_report import HTML_REPORT, render_html_report
from ..boards.budget import MemoryLimits
from ..boards.footprint import MemoryUsage, compute_image_sizes
from ..boards.target import HOST, Target, find_target
from ..boards.tflm import choose_target
from ..boards.toolchain import find_tool
from ..catalog.empty import add_empty_catalogs, get_requested_features
from ..catalog.entries import Catalog, read_catalogs
from ..catalog.readers import ReadOptions
from ..codegen.library import compute_scratch_size, generate_library_files
from ..core.errors import BynameError
from ..core.options import PREFIX_INDEX_MODES, ContextOptions, SeededTree, TfliteMicro
from ..core.progress import show_progress
from ..core.resources import find_model
from ..grammar.patterns import read_patterns
from ..image.features import choose_features
from ..image.read import Image
from ..image.write import write_image
from ..model.model_file import load_model, serialize_model
from ..model.tflite.export import write_tflite
from ..output.directory import CATALOG, MODEL, TFLITE
from ..output.publish import REPORT, compute_digest, lock_directory, plan_publication, replace_files
from .firmware_step import build_firmware_files
from .rebuild import SavedChanges


@dataclass(frozen=True)
class Build:
    folder: Path
    target: Target
    catalogs: tuple[Catalog, ...]
    image_parts: dict[str, int]  # bytes of catalog.bin
    memory: dict[str, MemoryUsage]  # by region, of the firmware; for the host, of the library if it has limits
    review: Analysis
    missing: list[str]  # the inputs that TFLite Micro firmware lacks
    notes: list[str]  # about edited files and saved changes in the output directory


@dataclass(frozen=True)
class BuildRequest:
    """The arguments of `byname.build`."""

    catalogs: Sequence[Path]
    output_directory: Path
    target: str | PathLike[str]
    model: str
    memory_limits: MemoryLimits
    reading: ReadOptions
    context: ContextOptions
    features: Sequence[str]
    patterns: Path | None
    prefix_index_mode: str | None
    tree: SeededTree | None
    tflm: TfliteMicro | None
    empty: Sequence[str]
    updates: bool


@contextmanager
def _disable_gc() -> Iterator[None]:
    """A build creates millions of long-lived objects without cycles, which the collector would scan repeatedly."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_disable_gc()
def run_build(request: BuildRequest) -> Build:
    """Run the build that `request` describes, holding the lock of its output directory."""
    with lock_directory(request.output_directory):
        return _build_locked(request, SavedChanges(request.output_directory))


def _build_locked(request: BuildRequest, saved_changes: SavedChanges) -> Build:
    target, missing = choose_target(find_target(request.target), request.tflm)
    catalogs = add_empty_catalogs(
        read_catalogs(request.catalogs, request.reading) if request.catalogs or not request.empty else (), request.empty
    )
    requested_features = (
        *get_requested_features(request.features, bool(request.empty), request.updates),
        *saved_changes.required_features,
    )
    names = [catalog.name for catalog in catalogs]
    patterns = read_patterns(request.patterns, names, request.reading.encoding) if request.patterns else []
    if request.prefix_index_mode not in (None, *PREFIX_INDEX_MODES):
        raise BynameError(f"the speller must be {' or '.join(PREFIX_INDEX_MODES)}, not {request.prefix_index_mode!r}")
    model = load_model(find_model(request.model))
    if request.tflm and (request.memory_limits.flash, request.memory_limits.ram) != (None, None):
        raise BynameError("limits on memory would exclude TFLite Micro's own code. Link it into a --target instead.")
    if target.name != HOST and not target.sdk:
        find_tool(target.compiler)  # fails before the names are indexed

    with show_progress("Indexing the names"):
        image = write_image(
            catalogs, model, request.context, patterns, request.prefix_index_mode, request.tree, requested_features
        )
    parsed_image = Image(image, model.hash)
    sections = parsed_image.sections
    parts = compute_image_sizes(image, sections)
    features = choose_features(sections, requested_features, request.context)
    files = generate_library_files(model, image, sections, features, request.tflm)
    build_id = compute_digest(b"".join(files.values()))
    with show_progress("Compiling"):
        firmware = build_firmware_files(target, files, image, build_id, parts, request.memory_limits, request.updates)
    files, memory = files | firmware.files, firmware.memory_usage
    files |= {CATALOG: image, MODEL: serialize_model(replace(model, errors=b"")), TFLITE: write_tflite(model.encoder)}
    report: dict[str, object] = {
        "byname": version("byname"),
        "build_id": build_id,
        "target": target.name,
        "model_hash": model.hash.hex(),
        "features": {"names": sorted(features.names), "lsh_bits": features.lsh_bits},
        "catalogs": [catalog.to_json() for catalog in catalogs],
        "image": {"total": len(image), "parts": parts},
        "scratch": compute_scratch_size(model, features, request.tflm),
        "worst_m4_instructions": None if request.tflm else compute_worst_case_instructions(model, parsed_image),
        "memory": {region: {"total": usage.total, **vars(usage)} for region, usage in memory.items()},
    }
    review = analyze_build(catalogs, model, parsed_image)
    files[HTML_REPORT] = render_html_report(report, catalogs, review)
    report |= review.to_json() | {"files": {name: compute_digest(data) for name, data in sorted(files.items())}}
    files, obsolete, notes = plan_publication(
        request.output_directory, files | {REPORT: json.dumps(report, indent=2).encode() + b"\n"}
    )
    change_files, obsolete_changes = saved_changes.migrate_files(model, parsed_image, features)
    replace_files(request.output_directory, files | change_files, obsolete + obsolete_changes)
    return Build(
        request.output_directory, target, catalogs, parts, memory, review, missing, notes + saved_changes.notes
    )
