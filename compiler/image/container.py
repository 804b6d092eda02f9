"""The container of an image: a header, a directory of typed sections, and a checksum. See docs/formats.md."""

import struct
import zlib
from collections.abc import Mapping
from enum import IntEnum

from ..core.errors import BynameError

MAGIC = b"BYNM"
FORMAT_VERSION = 1
_START = struct.Struct("<4sI")  # magic, CRC-32 of all that follows
_HEADER = struct.Struct("<IHH8s")  # size, format version, sections, model hash
_ENTRY = struct.Struct("<III")  # type, offset, size
MAX_SECTION_BYTES = (1 << 27) - 1  # the runtime keeps a size and a width in one word
_PADDING = bytes(4)  # lets the runtime read a whole word at any section's last byte


class Section(IntEnum):
    CATALOG_ENTRIES = 0
    CATALOG_NAMES = 1
    TRIE_SHAPE = 2
    TRIE_SELECT = 3
    TRIE_STARTS = 4
    TRIE_STARTS_SELECT = 5
    TRIE_LINKS = 6
    TRIE_EDGES = 7
    TEXT_NODES = 8
    SYNONYM_OWNERS = 9
    ID_NUMBERS = 10
    ID_TEXT = 11
    TREE_CHILDREN = 12
    TREE_KEYS = 13
    TREE_CENTRES = 14
    KEY_SOURCES = 15
    SIGN_CODES = 16
    HASH_BUCKETS = 17
    HASH_SELECT = 18
    HASH_ITEMS = 19
    KEY_POSTINGS = 20
    POPULARITY = 21
    CONTEXT_SETTINGS = 22
    CONTEXT_SIGNATURES = 23
    CONTEXT_ARRAY = 24
    QUALIFIER_NODES = 25
    TAG_NAMES = 26
    TAG_STARTS = 27
    TAG_LISTS = 28
    PATTERN_TEXTS = 29
    PATTERN_CATALOGS = 30
    PATTERN_AFFIXES = 31
    PREFIX_CHILDREN = 32
    PREFIX_CHARACTERS = 33
    PREFIX_STARTS = 34
    PREFIX_COUNTS = 35
    PREFIX_ENTRIES = 36
    PREFIX_REPEATS = 37
    PREFIX_BEST = 38
    # SmallER's projection tree. From here on, byname_t has no descriptor for a section that the build does not need.
    TREE_SETTINGS = 39
    TREE_SHAPE = 40
    TREE_SELECT = 41
    TREE_PLANES = 42
    KEY_POINTS = 43
    ID_ORDER = 44
    UNCOMPRESSED_TEXTS = 45
    CATALOG_VERSIONS = 46
    IDENTITY_ENTRIES = 47
    IDENTITY_KEYS = 48
    POPULARITY_SCALES = 49


# The sections that are packed arrays. The others are plain bytes.
PACKED = frozenset(Section) - {
    Section.CATALOG_NAMES,
    Section.TRIE_SHAPE,
    Section.TRIE_STARTS,
    Section.TRIE_EDGES,
    Section.ID_TEXT,
    Section.TREE_CENTRES,
    Section.SIGN_CODES,
    Section.HASH_BUCKETS,
    Section.CONTEXT_SIGNATURES,
    Section.CONTEXT_ARRAY,
    Section.TAG_NAMES,
    Section.PATTERN_TEXTS,
    Section.PATTERN_AFFIXES,
    Section.TREE_SHAPE,
    Section.TREE_PLANES,
    Section.KEY_POINTS,
    Section.UNCOMPRESSED_TEXTS,
    Section.CATALOG_VERSIONS,
    Section.IDENTITY_KEYS,
}
Sections = Mapping[Section, bytes]


def write_container(sections: Sections, model_hash: bytes) -> bytes:
    """Return the image of the non-empty `sections`, for the model with `model_hash`."""
    sections = {kind: body for kind, body in sections.items() if body}
    if max(map(len, sections.values())) > MAX_SECTION_BYTES:
        raise BynameError("the catalogs are too large for one image. Use fewer or shorter names and ids.")
    offset = _START.size + _HEADER.size + _ENTRY.size * len(sections)
    directory, bodies = [], []
    for kind, body in sorted(sections.items()):
        directory.append(_ENTRY.pack(kind, offset, len(body)))
        bodies.append(body + bytes(-len(body) % 4))
        offset += len(bodies[-1])
    header = _HEADER.pack(offset + len(_PADDING), FORMAT_VERSION, len(sections), model_hash)
    payload = b"".join([header, *directory, *bodies, _PADDING])
    return _START.pack(MAGIC, zlib.crc32(payload)) + payload


class ImageError(BynameError):
    def __init__(self, code_name: str, message: str) -> None:
        """`code_name` is the suffix of the matching BYNAME_ERROR_ constant."""
        super().__init__(message)
        self.code_name = code_name


def read_checksum(image: bytes) -> int:
    return int(_START.unpack_from(image)[1])


def read_model_hash(image: bytes) -> bytes:
    return image[_START.size + _HEADER.size - 8 :][:8]


def read_container(image: bytes, model_hash: bytes) -> Sections:
    """Validate `image` and return all its sections, with empty bytes for absent ones. Raises ImageError."""
    if not MAGIC.startswith(image[: len(MAGIC)]):
        raise ImageError("CORRUPT", "this is not a catalog image")
    if len(image) < _START.size + _HEADER.size:
        raise ImageError("TRUNCATED", f"this is not a catalog image: it has only {len(image)} bytes")
    size, version, count, image_model_hash = _HEADER.unpack_from(image, _START.size)
    if version != FORMAT_VERSION:
        raise ImageError("VERSION", f"the image has format {version}, and this byname reads format {FORMAT_VERSION}")
    if size > len(image):
        raise ImageError("TRUNCATED", f"the image is truncated: {len(image):,} of {size:,} bytes")
    directory = image[_START.size + _HEADER.size : size][: count * _ENTRY.size]
    checksum = read_checksum(image)
    if zlib.crc32(image[_START.size : size]) != checksum or len(directory) < count * _ENTRY.size:
        raise ImageError("CORRUPT", "the image is damaged: its checksum is wrong")
    if image_model_hash != model_hash:
        raise ImageError("MODEL", "the image was made with another model")
    bodies_by_kind = {kind: image[offset : offset + size] for kind, offset, size in _ENTRY.iter_unpack(directory)}
    if not bodies_by_kind.keys() >= {Section.CATALOG_ENTRIES, Section.HASH_SELECT}:
        raise ImageError("CORRUPT", "the image is damaged: a section is missing")
    return {kind: bodies_by_kind.get(kind, b"") for kind in Section}
