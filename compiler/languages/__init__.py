"""Language data, one directory per language, such as `en/`, and its loaders.

The lexicon, thesaurus, nicknames and pronunciation are compiled into a model file by `byname train`. The other files
are read by every build.
"""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli

DEFAULT_LANGUAGE = "en"


def get_file(file_name: str, language: str = DEFAULT_LANGUAGE) -> Path:
    """Return the path of `file_name` in the directory of `language`."""
    return Path(str(files(__name__))) / language / file_name


def read_text(file_name: str, language: str = DEFAULT_LANGUAGE) -> str:
    """Return the UTF-8 text of `file_name` in the directory of `language`."""
    return get_file(file_name, language).read_text(encoding="utf-8")


@cache
def load_toml(file_name: str, language: str = DEFAULT_LANGUAGE) -> dict[str, Any]:
    """Return the parsed TOML file `file_name` of `language`. The result is shared: do not modify it."""
    return tomli.loads(read_text(file_name, language))
