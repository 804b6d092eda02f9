"""Opens an output directory."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..core.errors import BynameError
from ..core.options import FEATURES
from ..image.features import Features
from ..image.read import Image
from ..model.model_file import Model, load_model
from .publish import REPORT, read_report

CATALOG, MODEL, TFLITE = "catalog.bin", "model.npz", "model.tflite"
CHANGES = "changes.json"


@dataclass(frozen=True)
class BuildDirectory:
    path: Path
    build_id: str
    target: str
    catalogs: tuple[str, ...]
    entry_count: int  # without the saved changes
    files: tuple[str, ...]
    ignore_changes: bool = False  # ignore its saved changes

    @property
    def has_changes(self) -> bool:
        """Whether `byname update` has saved changes here."""
        return not self.ignore_changes and (self.path / CHANGES).exists()

    @property
    def has_outdated_library(self) -> bool:
        """Whether version 0.1.0 built it, so that its library ranks differently from the current reference."""
        return "include/byname_testing.h" not in self.files

    @cached_property
    def features(self) -> Features:
        """The features that the library was compiled with."""
        if fields := (read_report(self.path) or {}).get("features"):
            return Features(frozenset(fields["names"]), fields["lsh_bits"])
        header = self.read_file("include/byname_config.h").decode()  # report.json of version 0.1.0 lacks them
        macros = {name: int(value) for name, value in re.findall(r"#define BYNAME_(\w+) (\d+)", header)}
        return Features(frozenset(name for name in FEATURES if macros[f"WITH_{name.upper()}"]), macros["LSH_BITS"])

    def read_file(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise BynameError(f"{self.path / name}: {error.strerror}. Run `byname build` again.") from error

    def read_library_files(self) -> dict[str, bytes]:
        """Return the current files of the C library by path, with the native encoder instead of TFLite Micro's.

        An outdated library is generated again from the stored model and image.
        """
        # Imported here, since a query to the reference does not need Jinja or the TFLite schema.
        from ..codegen.encoder import substitute_native_encoder
        from ..codegen.library import generate_library_files

        if self.has_outdated_library:
            model, image = self.model_and_image
            return generate_library_files(model, image.data, image.sections, self.features)
        files = {name: self.read_file(name) for name in self.files if name.startswith(("src/", "include/"))}
        if "src/encoder.cpp" not in files:
            return files
        return substitute_native_encoder(files, load_model(self.path / MODEL).encoder)

    @cached_property
    def model_and_image(self) -> tuple[Model, Image]:
        """Cached, since the first lookup of an id in an image reads all its entries."""
        model, data = load_model(self.path / MODEL), self.read_file(CATALOG)
        try:
            return model, Image(data, model.hash)
        except BynameError as error:
            raise BynameError(f"{self.path / CATALOG}: {error}. Run `byname build` again.") from error


def open_build_directory(path: Path) -> BuildDirectory:
    report = read_report(path) or {}
    try:
        catalogs = tuple(catalog["name"] for catalog in report["catalogs"])
        entries = sum(catalog["entries"] for catalog in report["catalogs"])
        return BuildDirectory(path, report["build_id"], report["target"], catalogs, entries, tuple(report["files"]))
    except (KeyError, TypeError) as error:
        message = f"{path}: there is no build here ({REPORT} is missing or damaged). Run `byname build`."
        raise BynameError(message) from error
