"""Checks that every flash tool runs before it erases anything."""

from collections.abc import Callable
from importlib.util import find_spec

from ..boards.target_keys import Flasher
from ..core.errors import BynameError
from ..output.directory import BuildDirectory

NOTHING_ERASED_MESSAGE = "Nothing was erased."


class WrongChipError(BynameError):
    """The connected chip is not the one that the build targets."""


def require_package(package: str) -> None:
    """Raise with the install command if the Python `package` is not installed."""
    if find_spec(package) is None:
        raise BynameError(f"flashing needs {package}. Install byname with its flash extra: pip install '.[flash]'")


def check_identity(build_directory: BuildDirectory, flasher: Flasher, read_word: Callable[[int], int | None]) -> None:
    """Raise WrongChipError unless the chip has the identity words of `flasher`.

    `read_word` returns the 32-bit word at an address, or None if the address cannot be read.
    """
    for word in flasher.identity:
        value = read_word(word.address)
        if value is None or value & word.mask != word.value:
            problem = "cannot be read" if value is None else f"contains {value & word.mask:#x}"
            raise WrongChipError(
                f"the chip is not the {build_directory.target}'s: {word.address:#010x} {problem}, expected "
                f"{word.value:#x}. {NOTHING_ERASED_MESSAGE}"
            )
