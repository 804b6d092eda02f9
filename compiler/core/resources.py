"""Locates the files that are bundled with the package, in a wheel or an editable install."""

from importlib.resources import files
from pathlib import Path
from typing import Literal

BUNDLED_MODELS = ("default", "small")


def get_resource_directory(name: Literal["examples", "firmware", "targets", "templates"]) -> Path:
    return Path(str(files(f"byname._{name}")))


def find_model(name: str) -> Path:
    """Return the path of the bundled model `name`, or else `name` as a path."""
    return Path(str(files("byname"))) / "model" / "pretrained" / f"{name}.npz" if name in BUNDLED_MODELS else Path(name)
