"""The changes to a built catalog, and the errors that reject them."""

from dataclasses import dataclass, field
from enum import IntEnum

from .errors import BynameError


@dataclass(frozen=True)
class Put:
    """Adds an entry, or replaces the one with its id. `catalog` may be empty if there is only one."""

    id: str
    name: str
    catalog: str = ""
    synonyms: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    qualifier: str = ""
    description: str = ""  # its first 255 bytes count
    popularity: float = 0  # in the units of the catalog's file


@dataclass(frozen=True)
class Remove:
    id: str
    catalog: str = ""


@dataclass(frozen=True)
class Clear:
    """Removes every entry of a catalog, or of all."""

    catalog: str = ""


@dataclass(frozen=True)
class AddSynonym:
    """Adds a user synonym. An exact mention of it matches ahead of any name, and a put of the entry keeps it."""

    id: str
    synonym: str
    catalog: str = ""


@dataclass(frozen=True)
class RemoveSynonym:
    id: str
    synonym: str
    catalog: str = ""


@dataclass(frozen=True)
class RowPut(Put):
    """A put of one row of a file without ids. `identity` tells which entry the row now has."""

    identity: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class RowRemove(Remove):
    """Removes a row, even one that is already removed, on behalf of the entry with `identity`."""

    identity: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class DetachSynonym(RemoveSynonym):
    """Removes a user synonym from a row that is renumbered. The host keeps it until it is added to its entry again."""


@dataclass(frozen=True)
class Install:
    """Replaces the image with the bytes of a `catalog.bin`."""

    image: bytes = field(repr=False)
    drop_changes: bool = False


@dataclass(frozen=True)
class Uninstall:
    """Restores the built-in image."""

    drop_changes: bool = False


@dataclass(frozen=True)
class DropChanges:
    """Undoes every put, removal and synonym, and keeps the image."""


Change = Put | Remove | Clear | AddSynonym | RemoveSynonym | Install | Uninstall | DropChanges


class ErrorCode(IntEnum):
    """As in `byname_status_t`."""

    ARGUMENT = -1
    UTF8 = -3
    NOT_FOUND = -4
    TRUNCATED = -5
    CORRUPT = -6
    VERSION = -7
    MODEL = -8
    FEATURE = -9
    READ = -20
    WRITE = -21
    FULL = -22
    TOO_LARGE = -23


class ChangeError(BynameError):
    """The change was rejected, and nothing has changed."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code
