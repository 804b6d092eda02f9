"""Checks the dependency direction of the hand-written C, from its #include lines.

Usage: check_c_layers.py [FIRMWARE_DIRECTORY]. Prints each violation, and exits with status 1 if there is one.
"""

import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

# The directories of runtime/. A layer may include its own headers and those of the layers before it.
SHARED_LAYERS = ("base", "text", "encoder", "image", "store", "view")
QUERY_LAYERS = ("score", "search", "decision", "query", "grammar")
LAYERS = (*SHARED_LAYERS, *QUERY_LAYERS, "update")
# Only these know whether updates are compiled, and how the store is laid out.
STORE_LAYERS = ("store", "view", "update")
# The headers that `byname build` generates in src/, and their layers.
GENERATED_HEADERS = {"catalog.h": "base", "constants.h": "base", "tables.h": "base", "graph.h": "encoder"}

INCLUDE = re.compile(r'\s*#\s*include\s*(?:"(?P<quoted>[^"]+)"|<(?P<system>[^>]+)>)')
STORE_ACCESS = re.compile(r"\b(?:BYNAME_WITH_UPDATES|BN_STORE)\b|->store\b")


def get_layer(path: PurePosixPath) -> str | None:
    """Returns the layer of `path`, which is relative to firmware/, or None if it is outside runtime/."""
    return path.parts[1] if path.parts[0] == "runtime" else None


def check_location(path: PurePosixPath) -> Iterator[str]:
    layer = get_layer(path)
    if layer and layer not in LAYERS:
        yield f"is in no layer; the layers are {', '.join(LAYERS)}"
    elif layer and path.suffix == ".h" and path.stem != f"bn_{path.parent.name}":
        yield f"the only header of its directory must be bn_{path.parent.name}.h"


def check_include(path: PurePosixPath, header: str, header_layer: str) -> Iterator[str]:
    """Checks that the file `path` may include `header`, which belongs to `header_layer`."""
    layer = get_layer(path)
    if layer is None:
        yield f"includes {header}, but {path.parts[0]}/ may include only public headers"
    elif LAYERS.index(header_layer) > LAYERS.index(layer):
        yield f"includes {header}, but {header_layer}/ is a later layer than {layer}/"
    elif layer == "update" and header_layer in QUERY_LAYERS:
        yield f"includes {header}, but update/ may not depend on the query layer {header_layer}/"
    elif header_layer == "store" and (layer in QUERY_LAYERS or path.name == "bn_view.h"):
        yield f"includes {header}, but the query layers may reach records only through the functions of view/"


def check_line(path: PurePosixPath, line: str, header_layers: Mapping[str, str]) -> Iterator[str]:
    if include := INCLUDE.match(line):
        header = PurePosixPath(include["quoted"] or include["system"]).name
        if include["quoted"] and include["quoted"] != header:
            yield f"includes {include['quoted']} by a path, but the generated src/ is flat"
        if header in header_layers:
            yield from check_include(path, header, header_layers[header])
    if (access := STORE_ACCESS.search(line)) and get_layer(path) not in (None, *STORE_LAYERS):
        yield f"uses {access[0]}, which is confined to {', '.join(STORE_LAYERS)}"


def find_violations(firmware_directory: Path) -> Iterator[str]:
    """Yields a message for each violation, starting with the file's path relative to `firmware_directory`."""
    files = sorted(firmware_directory.rglob("*.[ch]"))
    paths = [PurePosixPath(file.relative_to(firmware_directory).as_posix()) for file in files]
    if not paths:
        yield f"{firmware_directory}: contains no C files"
    header_layers = GENERATED_HEADERS | {
        path.name: layer for path in paths if path.suffix == ".h" and (layer := get_layer(path)) and layer in LAYERS
    }
    first_paths: dict[str, PurePosixPath] = {}
    for file, path in zip(files, paths, strict=True):
        if path.parts[0] != "harness" and first_paths.setdefault(path.name, path) != path:
            yield f"{path}: has the base name of {first_paths[path.name]}, but the generated src/ is flat"
        yield from (f"{path}: {message}" for message in check_location(path))
        if get_layer(path) in (None, *LAYERS):
            for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
                yield from (f"{path}:{number}: {message}" for message in check_line(path, line, header_layers))


if __name__ == "__main__":
    directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "firmware"
    sys.exit("\n".join(find_violations(directory)) or None)
