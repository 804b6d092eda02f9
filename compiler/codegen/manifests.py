"""Generates the files that make the output directory a CMake library, an ESP-IDF component, a Zephyr module and an
Arduino or PlatformIO library, with an example of each."""

from importlib.metadata import version
from pathlib import PurePosixPath

from ..core.limits import STACK, TFLM_STACK
from ..core.resources import get_resource_directory
from .library import Files
from .render import render_template

_DESCRIPTION = "Tells which entry of a list of names someone meant, however it was misheard"


def list_sources(files: Files, directory: str) -> list[str]:
    return sorted(name for name in files if name.startswith(f"{directory}/") and name.endswith((".c", ".cc", ".cpp")))


def render_directory(name: str, **values: object) -> Files:
    """Render every template in the directory `name`, by relative path."""
    directory = get_resource_directory("templates") / name
    paths = sorted(path.relative_to(directory).with_suffix("").as_posix() for path in directory.rglob("*.j2"))
    return {path: render_template(f"{name}/{path}", **values) for path in paths}


def generate_manifest_files(library: Files) -> Files:
    sources = list_sources(library, "src")
    tflm = not all(source.endswith(".c") for source in sources)
    variables = {
        "sources": sources,
        "tflm": tflm,
        "version": version("byname"),
        "description": _DESCRIPTION,
        "stack": TFLM_STACK if tflm else STACK,
    }
    manifests: Files = {}
    for sdk in sorted((get_resource_directory("templates") / "sdk").iterdir()):
        manifests |= render_directory(f"sdk/{sdk.name}", **variables)
    headers = (PurePosixPath(name) for name in library if name.startswith("include/"))
    return manifests | {f"src/{header.name}": render_template("library/forward.h", header=header) for header in headers}
