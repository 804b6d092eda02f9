"""Changes a device's catalog over its serial line. docs/formats.md specifies the bytes."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from zlib import crc32

from tqdm import tqdm

from ..codegen.protocol import NO_STORE, Command
from ..core.changes import (
    AddSynonym,
    Change,
    ChangeError,
    Clear,
    DropChanges,
    ErrorCode,
    Install,
    Put,
    Remove,
    RemoveSynonym,
    RowPut,
    RowRemove,
    Uninstall,
)
from ..core.errors import BynameError
from ..core.resolver import EntryInfo
from ..reference.store.records import ADDED, Kind, normalize_item
from ..reference.update.changes import Store
from .faults import DeviceError, ResetError
from .link import Link
from .replies import ReplyReader

_CHUNK_SIZE = 1024
_REASONS = {
    ErrorCode.FULL: "it has no room. Remove entries, or use a board with more flash",
    ErrorCode.TOO_LARGE: "the entry does not fit one of its flash's blocks. Give it fewer synonyms or tags",
    ErrorCode.WRITE: "its flash could not be written",
    ErrorCode.READ: "its image could not be read",
    ErrorCode.NOT_FOUND: "it has no such entry",
}


class NoStoreError(BynameError):
    """The firmware takes no changes."""


@dataclass(frozen=True)
class ChangeCost:
    ticks: int  # excluding the flash driver
    programs: int
    erases: int


@dataclass(frozen=True)
class StoreState:
    entries: int
    used: int
    capacity: int
    slot_size: int
    checksum: int  # of the image
    digest: int  # of the added entries
    sectors: int  # read through the callback so far


@dataclass(frozen=True)
class DeviceEntry:
    number: int  # the entry index on the device
    order: int  # of an added entry's first put
    entry: EntryInfo


def _encode_texts(*texts: str) -> bytes:
    return "".join(f"{text}\0" for text in texts).encode(errors="surrogatepass")


def _encode_identity(change: Change) -> bytes:
    return _encode_texts("{:08x}{:08x}".format(*change.identity)) if isinstance(change, RowPut | RowRemove) else b""


def _encode_request(change: Change) -> tuple[Command, bytes]:
    match change:
        case Put():
            item = normalize_item(change)
            lists = "|".join(item.synonyms), "|".join(item.tags)
            texts = _encode_texts(item.catalog, item.id, item.name, *lists, item.qualifier, item.description)
            return Command.PUT, struct.pack("<I", item.popularity) + texts + _encode_identity(change)
        case Remove():
            return Command.REMOVE, bytes(4) + _encode_texts(change.catalog, change.id) + _encode_identity(change)
        case Clear():
            return Command.CLEAR, bytes(4) + _encode_texts(change.catalog)
        case AddSynonym() | RemoveSynonym():
            command = Command.ADD_SYNONYM if isinstance(change, AddSynonym) else Command.REMOVE_SYNONYM
            return command, bytes(4) + _encode_texts(change.catalog, change.id, change.synonym)
        case Install() | Uninstall():
            command = Command.FINISH if isinstance(change, Install) else Command.UNINSTALL
            return command, struct.pack("<I", change.drop_changes)
        case DropChanges():
            return Command.DROP, bytes(4)


class Updater:
    def __init__(self, link: Link, send_hello: Callable[[], object]) -> None:
        self._link, self._send_hello = link, send_hello
        self._added: list[DeviceEntry] | None = None

    def _send_command(self, command: Command, body: bytes) -> tuple[int, ReplyReader]:
        reply = ReplyReader(self._link.send_request(command, body, self._send_hello))
        (status,) = reply.read_numbers("b")
        if status == NO_STORE:
            raise NoStoreError(
                f"{self._link.name}: this firmware takes no changes: it was built without updates, or its board has "
                "no memory left for them. Use fewer names or `--model small`."
            )
        return status, reply

    def _check_status(self, status: int, subject: str) -> None:
        if status >= 0:
            return
        if status not in set(ErrorCode):
            raise DeviceError(f"{self._link.name}: the library returned {status} for {subject}")
        code = ErrorCode(status)
        reason = _REASONS.get(code, f"BYNAME_ERROR_{code.name}")
        raise ChangeError(code, f"{self._link.name} rejected {subject}: {reason}.")

    def _send_image(self, image: bytes) -> None:
        if len(image) > (slot_size := self.get_state().slot_size):
            raise ChangeError(
                ErrorCode.FULL,
                f"the image has {len(image):,} bytes, and a slot of {self._link.name} holds {slot_size:,}",
            )
        resets = self._link.reset_count
        for offset in tqdm(
            range(0, len(image) or 1, _CHUNK_SIZE), "install", unit="KB", disable=None, delay=1, leave=False
        ):
            status, _ = self._send_command(
                Command.WRITE_CHUNK, struct.pack("<I", offset) + image[offset : offset + _CHUNK_SIZE]
            )
            if self._link.reset_count != resets:
                raise ResetError(f"{self._link.name} reset during the install, and keeps its old catalog. Try again.")
            self._check_status(status, "the image")

    def apply_change(self, change: Change) -> ChangeCost:
        self._added = None
        if isinstance(change, Install):
            self._send_image(change.image)
        resets = self._link.reset_count
        status, reply = self._send_command(*_encode_request(change))
        # After a reset the request was sent again, and fails if the first attempt was already committed.
        if self._link.reset_count != resets and status < 0:
            if isinstance(change, Install):
                return self.apply_change(change)
            status = 0 if status == ErrorCode.NOT_FOUND else status
        self._check_status(status, f"id {change.id!r}" if hasattr(change, "id") else "the change")
        return ChangeCost(*reply.read_numbers("III"))

    def resend_store(self, store: Store) -> None:
        """Replace the device's changes and image with those of `store`."""
        if store.image.is_stale:
            raise BynameError(
                "the installed catalog was made for an earlier build, and only a board that has it already can use "
                "it. Install another, or go back to the build's own with `byname update DIR uninstall`."
            )
        for change in tqdm([*store.list_replay_changes()], "changes", disable=None, delay=1, leave=False):
            self.apply_change(change)

    def get_state(self, cache: int = 0) -> StoreState:
        """Return the device's store state. A non-zero `cache` empties a reader's cache and sets its sector count."""
        _, reply = self._send_command(Command.STATE, struct.pack("<I", cache))
        return StoreState(*reply.read_numbers("7I"))

    def matches_store(self, store: Store) -> bool:
        """Return whether the device has the image checksum, entry count and added-entry digest of `store`."""
        try:
            state = self.get_state()
        except NoStoreError:
            return store.image is store.built_in_image and not store.create_view().added
        digest = sum(
            crc32(record.serialize_texts()) for record in store.active_records.values() if record.kind == Kind.ENTRY
        )
        expected = store.image.checksum, len(store.create_view().visible_entries), digest & 0xFFFFFFFF
        return (state.checksum, state.entries, state.digest) == expected

    def list_entries(self, cursor: int = 0) -> Iterator[DeviceEntry]:
        while True:
            status, reply = self._send_command(Command.NEXT, struct.pack("<I", cursor))
            if status == ErrorCode.NOT_FOUND:
                return
            self._check_status(status, "to list its entries")
            cursor, number = reply.read_numbers("II")
            catalog, id_, name, qualifier = (reply.read_text() for _ in range(4))
            synonyms = tuple(iter(reply.read_text, ""))
            yield DeviceEntry(number, cursor & ADDED - 1, EntryInfo(catalog, id_, name, qualifier, synonyms))

    @property
    def added_entries(self) -> list[DeviceEntry]:
        """The device's added entries in order of creation, which is the order of the reference's indexes."""
        if self._added is None:
            self._added = [*self.list_entries(ADDED)]
        return self._added

    def restart_device(self) -> None:
        self._added = None
        resets = self._link.reset_count
        self._send_command(Command.RESTART, bytes(4))
        self._send_hello()
        self._link.reset_count = resets
