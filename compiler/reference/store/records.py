"""The records of the store, and their keys."""

import struct
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from ...core.changes import ChangeError, ErrorCode, Put
from ...core.limits import MAX_TEXT
from ...core.validation import check_text
from ...image.identity import Identity
from ...image.popularity import encode_popularity
from ...text.key_forms import Form, derive_keys
from ...text.key_hash import hash_key
from ...text.tables import LanguageTables
from ...text.wildcard_keys import get_key_parts

ADDED = 1 << 31  # flag in the index of an added entry
ADDED_KEY = 1 << 22  # flag in the index of an added key
SHARED_KEY = 1 << 21  # flag of an added key that represents several equal ones
MAX_RECORD_SIZE = 2816  # bytes
RECORD_HEADER_SIZE = 32
MAX_DESCRIPTION_WORDS = 128  # all that a description's first bytes can hold
USER_SYNONYM_BONUS = 1000  # to the exact match of a user synonym: more than popularity and context can give
MAX_POPULARITY = (1 << 32) - 1
_KEY_HEADER_SIZE = 6


class Kind(IntEnum):
    ENTRY = 1  # an added entry, or the replacement of a compiled one
    REMOVED = 2  # hides a compiled entry
    USER_SYNONYMS = 3  # further synonyms of a compiled entry


class Key(NamedTuple):
    text: str
    is_name: bool
    is_user_synonym: bool
    form: int
    key: str

    @property
    def hashes(self) -> list[int]:
        """The 16-bit hash of the whole key, and then of each word or wildcard key."""
        parts = [] if self.form >= Form.QUALIFIED else get_key_parts(self.key)
        return [hash_key(part) & 0xFFFF for part in (self.key, *parts)]


@dataclass(frozen=True)
class Anchor:
    """The entry that a record was made for, where ids are row numbers."""

    version: int  # of the catalog in which the record's id is that entry's row
    identity: Identity
    name: str = field(default="", compare=False)  # of the entry, for messages; not stored on a device


@dataclass(frozen=True)
class Record:
    kind: Kind
    item: Put  # only its catalog and id, unless the kind is ENTRY
    user_synonyms: tuple[str, ...] = ()
    anchor: Anchor | None = None
    is_orphan: bool = False  # its entry is not in the catalog, so it has no effect
    weight: float | None = None  # the popularity in the file's units; `item` has it scaled to a count

    @property
    def address(self) -> tuple[str, str]:
        return self.item.catalog, self.item.id

    @property
    def required_features(self) -> list[str]:
        """The optional features of the library that the item's fields need."""
        item = self.item
        fields = {
            "qualifiers": item.qualifier,
            "popularity": item.popularity or self.weight,
            "context": item.description,
        }
        return [feature for feature, value in fields.items() if value]

    def serialize_texts(self) -> bytes:
        """Return the popularity, texts and anchor as they are stored in flash."""
        item = self.item
        lists = (*item.tags, "", *item.synonyms, "", *self.user_synonyms, "")
        texts = (item.catalog, item.id, item.name, item.qualifier, *lists, item.description)
        anchor = struct.pack("<3Ix", self.anchor.version, *self.anchor.identity) if self.anchor else b""
        return struct.pack("<I", item.popularity) + "".join(f"{text}\0" for text in texts).encode() + anchor

    def list_keys(self, tables: LanguageTables, qualifiers: bool) -> list[Key]:
        item = self.item
        texts = [(item.name, True, False), *((text, False, False) for text in item.synonyms)]
        return [
            Key(text, is_name, is_user_synonym, form, key)
            for text, is_name, is_user_synonym in (*texts, *((text, False, True) for text in self.user_synonyms))
            for form, key in derive_keys(tables, text, item.qualifier if qualifiers and not is_user_synonym else "")
            if key
        ]

    def compute_size(self, keys: list[Key], signature_size: int, code_size: int) -> int:
        start = (
            RECORD_HEADER_SIZE
            - 4
            + len(self.serialize_texts())
            + (4 if self.kind == Kind.USER_SYNONYMS else signature_size)
        )
        return sum(
            size + -size % 4 for size in (start, *(_KEY_HEADER_SIZE + 2 * len(key.hashes) + code_size for key in keys))
        )


def encode_item_popularity(item: Put) -> int:
    """Return the popularity code of `item`, as a device computes it in 32 bits."""
    return encode_popularity(min(int(item.popularity), MAX_POPULARITY - 1))


def _split_list(field_name: str, texts: tuple[str, ...]) -> tuple[str, ...]:
    parts = (texts if isinstance(texts, str) else "|".join(texts)).split("|")
    return tuple(check_text(field_name, part.strip(" ")) for part in parts if part.strip(" "))


def normalize_item(item: Put) -> Put:
    """Validate `item`, and return it with its lists split and its description truncated as a device does."""
    if not item.name:
        raise ChangeError(ErrorCode.ARGUMENT, f"the name of id {item.id!r} is empty")
    if not 0 <= item.popularity <= MAX_POPULARITY:
        raise ChangeError(
            ErrorCode.ARGUMENT, f"the popularity of id {item.id!r} must be in [0, 2**32), got {item.popularity}"
        )
    return Put(
        id=item.id,
        catalog=item.catalog,
        name=check_text("name", item.name),
        qualifier=check_text("qualifier", item.qualifier),
        synonyms=_split_list("synonym", item.synonyms),
        tags=_split_list("tag", item.tags),
        description=check_text("description", item.description, None).encode()[:MAX_TEXT].decode(errors="ignore"),
        popularity=item.popularity,
    )
