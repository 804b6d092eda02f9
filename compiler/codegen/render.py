"""Renders the templates."""

from collections.abc import Iterable
from functools import cache

import jinja2
import numpy as np

from ..core.resources import get_resource_directory

_LINE_WIDTH = 100


def _format_c_values(values: bytes | Iterable[int] | np.ndarray, style: str = "d") -> str:
    """Return the lines of an array initialiser. User text reaches the C only as numbers or octal escapes."""
    items = values.ravel().tolist() if isinstance(values, np.ndarray) else list(values)
    literals = {item: f"{item:{style}}," for item in set(items)}
    values_per_line = _LINE_WIDTH // (max(map(len, literals.values())) + 1)
    cells = [literals[item] for item in items]
    return "\n".join(
        "    " + " ".join(cells[start : start + values_per_line]) for start in range(0, len(cells), values_per_line)
    )


def _format_c_string(data: bytes) -> str:
    """Return the lines of a string literal with every byte of `data` as an octal escape."""
    escapes = np.frombuffer(b"".join(b"\\%03o" % byte for byte in range(256)), np.uint32)
    text = escapes[np.frombuffer(data, np.uint8)].tobytes().decode()
    return "\n".join(f'    "{text[start : start + _LINE_WIDTH]}"' for start in range(0, len(text), _LINE_WIDTH))


@cache
def _get_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(get_resource_directory("templates")),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["c_values"] = _format_c_values
    environment.filters["c_string"] = _format_c_string
    return environment


def render_template(template: str, **values: object) -> bytes:
    """Render the file `template` (without .j2) with `values`, as UTF-8."""
    return _get_environment().get_template(f"{template}.j2").render(values).encode()
