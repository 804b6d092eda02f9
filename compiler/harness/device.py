"""A resolver that runs on a board, an emulator or a host process, behind the serial protocol."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from ..codegen.protocol import PROTOCOL_VERSION, Command
from ..core.errors import BynameError
from ..core.hypotheses import quantize_log_probabilities
from ..core.limits import MAX_GROUPS, MAX_PAGE, MAX_TEXT, PROBABILITY_ONE
from ..core.resolver import (
    NO_PATTERNS_MESSAGE,
    Accept,
    EntryInfo,
    PrefixQuery,
    Query,
    Resolver,
    SentenceQuery,
    check_catalog,
)
from ..core.results import Answer, Candidate, Completions, Found, Stage, Status, Trace, TraceStep
from ..grammar.patterns import parse_pattern
from ..output.directory import BuildDirectory
from ..output.saved_changes import load_current_image
from ..reference.store.records import ADDED
from ..reference.view.catalog_view import CatalogView
from .faults import DeviceError, ResetError, WrongFirmwareError
from .filters import FilterBitmap
from .link import Link
from .replies import ReplyReader
from .updates import Updater

_HELLO = struct.Struct("<BbI")  # protocol, status of byname_open, stack used
MAX_STEPS = 42  # a device records no more steps of a trace
NAMES_PER_SECOND = 20_000  # read by a slow board, for the timeout of a query that scans the catalog
_BAD_ARGUMENT, _NO_PATTERNS = -1, -10
_CHUNK_SIZE = 512
_UPLOAD_ATTEMPTS = 3

_Answer = TypeVar("_Answer", bound=Answer)
Costs = tuple[int | None, int | None]  # instructions, cycles


@dataclass(frozen=True)
class TickConverter:
    """Converts the device's clock ticks to the cost that an answer reports."""

    unit: str  # "instructions" or "cycles"
    cost_per_tick: float


def _pack_texts(query: Query) -> bytes:
    """Return the mention or the N-best list. One byte over the limit is enough for the device to reject a text."""
    if not query.hypotheses:
        return query.mention.encode()[: MAX_TEXT + 1]
    texts = (hypothesis.text.encode()[: MAX_TEXT + 1] for hypothesis in query.hypotheses)
    pairs = zip(quantize_log_probabilities(query.hypotheses), texts, strict=True)
    return b"".join(struct.pack("<hH", log_probability, len(text)) + text for log_probability, text in pairs)


def _read_probabilities(reply: ReplyReader, query: Query, answer: _Answer) -> _Answer:
    """Return `answer` with the probabilities that end `reply`. Firmware of 0.1.0 sends none."""
    if reply.is_exhausted:
        if query.hypotheses or query.min_probability:
            raise WrongFirmwareError("firmware of byname 0.1.0 takes no hypotheses or min_probability. Build it again.")
        offer_counts = {Status.MATCH: 1, Status.AMBIGUOUS: len(answer.candidates)}
        return replace(answer, offer_count=offer_counts.get(answer.status, 0))
    offer_count, *probabilities = reply.read_numbers(f"B{len(answer.candidates)}H")
    pairs = zip(answer.candidates, probabilities, strict=True)
    candidates = tuple(replace(candidate, probability=value / PROBABILITY_ONE) for candidate, value in pairs)
    return replace(answer, candidates=candidates, offer_count=offer_count)


class Device(Resolver):
    max_page_size = MAX_PAGE

    def __init__(
        self,
        build_directory: BuildDirectory,
        link: Link,
        tick_converter: TickConverter | None,
        release: Callable[[], None],
    ) -> None:
        self.link, self.updater = link, Updater(link, self.handshake)
        self._build_directory, self._tick_converter, self._release = build_directory, tick_converter, release
        self.catalogs = self.image.all_catalogs if build_directory.has_changes else build_directory.catalogs
        self._entry_count = (
            len(self.image.visible_entries) if build_directory.has_changes else build_directory.entry_count
        )
        self._filter_bitmap: FilterBitmap | None = None
        self._uploaded_filter = b""  # the filter bitmap that the device is known to have
        self.handshake()

    def handshake(self) -> int:
        """Check that the device runs this build's firmware. Return its peak stack use so far, in bytes."""
        self._uploaded_filter = b""  # A reset clears it, and a handshake follows every reset.
        reply, name = self.link.handshake(), self.link.name
        if len(reply) < _HELLO.size or reply[0] != PROTOCOL_VERSION:
            raise WrongFirmwareError(f"{name}: the firmware is from another version of byname. Flash this build's.")
        _, open_status, stack = _HELLO.unpack_from(reply)
        build_id, _, target = reply[_HELLO.size :].decode(errors="replace").strip("\0").partition("\0")
        if build_id != self._build_directory.build_id:
            raise WrongFirmwareError(
                f"{name}: wrong firmware: it runs build {build_id!r} for {target!r}, and "
                f"{self._build_directory.path} contains build {self._build_directory.build_id!r}. Flash it."
            )
        if open_status:
            raise DeviceError(
                f"{name}: the catalog in flash is damaged (byname_open returned {open_status}). Flash it again."
            )
        return int(stack)

    def convert_ticks(self, ticks: int) -> int:
        """Return `ticks` as instructions or cycles; 0 if the device has no clock."""
        return round(ticks * self._tick_converter.cost_per_tick) if self._tick_converter else 0

    @cached_property
    def image(self) -> CatalogView:
        """The catalog that the device has, according to the build directory."""
        return load_current_image(self._build_directory)[1]

    def _compute_filter_bits(self, accept: Accept) -> bytes:
        if not self._filter_bitmap or self._filter_bitmap.image is not self.image:
            self._filter_bitmap = FilterBitmap(self.image)
        return self._filter_bitmap.compute_bits(accept, self.updater.added_entries if self.image.added else ())

    def entries(self, catalog: str | None = None) -> Iterator[EntryInfo]:
        check_catalog(catalog, self.catalogs)
        return (
            added_entry.entry
            for added_entry in self.updater.list_entries()
            if catalog in (None, added_entry.entry.catalog)
        )

    def _send_chunks(self, command: int, data: bytes, previous_data: bytes = b"") -> None:
        """Send `data` in chunks, skipping those that equal the same range of `previous_data`."""
        for offset in range(0, len(data), _CHUNK_SIZE):
            if (chunk := data[offset : offset + _CHUNK_SIZE]) == previous_data[offset : offset + _CHUNK_SIZE]:
                continue
            if self.link.send_request(
                command, struct.pack("<I?", offset, offset + _CHUNK_SIZE >= len(data)) + chunk, self.handshake
            ):
                raise DeviceError(
                    f"{self.link.name}: the test firmware has too little RAM for a filter of {len(data):,} bytes"
                )

    def _upload_context_and_filter(self, query: Query) -> None:
        """Send the context and the filter of `query`, again after any reset."""
        bits = query.accept and self._compute_filter_bits(query.accept)
        for _ in range(_UPLOAD_ATTEMPTS):
            previous_reset_count = self.link.reset_count
            self._send_chunks(Command.CONTEXT, query.context.encode())
            if bits:
                previous_data, self._uploaded_filter = self._uploaded_filter, b""
                self._send_chunks(Command.FILTER, bits, previous_data)
            if self.link.reset_count == previous_reset_count:
                self._uploaded_filter = bits or self._uploaded_filter
                return
        raise ResetError(f"{self.link.name}: the device reset each time that a context or a filter was sent")

    def _send_query(
        self, command: int, query: Query, trace: Trace | None
    ) -> tuple[Status, tuple[Candidate, ...], Costs, ReplyReader]:
        """Send `query`. Return the status, candidates and costs, and the reader for the rest of the reply."""

        def after_reset() -> None:
            self.handshake()
            self._upload_context_and_filter(query)

        flags = (trace is not None) | bool(query.context) << 1 | bool(query.accept) << 2
        self._upload_context_and_filter(query)
        if isinstance(query, PrefixQuery):
            header = struct.pack("<BhI", flags | query.words << 3, query.limit, query.cursor)
        else:
            header = struct.pack("<BhI", flags | bool(query.hypotheses) << 4, query.strictness, query.min_probability)
        body = header + b"\0".join(((query.catalog or "").encode(), "|".join(query.tags).encode(), _pack_texts(query)))
        may_scan = isinstance(query, PrefixQuery) or bool(query.tags or query.accept)
        reply = ReplyReader(
            self.link.send_request(command, body, after_reset, may_scan * self._entry_count / NAMES_PER_SECOND)
        )
        status, ticks, step_count, count = reply.read_numbers("bIBB")
        if status == _NO_PATTERNS:
            raise BynameError(NO_PATTERNS_MESSAGE)
        if status == _BAD_ARGUMENT and isinstance(query, PrefixQuery) and query.cursor:
            raise query.make_cursor_error()
        if not 0 < status <= len(Status):
            raise DeviceError(f"{self.link.name}: the library returned status {status} for {query.mention!r}")
        for stage, checksum, step_ticks in (reply.read_numbers("BII") for _ in range(step_count)):
            if trace is not None:
                trace.append(TraceStep(Stage(stage), checksum, self.convert_ticks(step_ticks) or None))
        candidates = []
        for _ in range(count):
            (score,) = reply.read_numbers("i")
            catalog, id_, name, qualifier = (reply.read_text() for _ in range(4))
            candidates.append(Candidate(catalog, id_, name, score, qualifier))
        cost = self.convert_ticks(ticks) or None
        costs = (None, cost) if self._tick_converter and self._tick_converter.unit == "cycles" else (cost, None)
        return list(Status)[status - 1], tuple(candidates), costs, reply

    def run_query(self, query: Query, trace: Trace | None = None) -> Answer:
        if isinstance(query, PrefixQuery):
            return self._complete_prefix(query)
        if isinstance(query, SentenceQuery):
            return self._find_mention(query, trace)
        status, candidates, costs, reply = self._send_query(Command.RESOLVE, query, trace)
        return _read_probabilities(reply, query, Answer(query.mention, status, candidates, *costs))

    def _find_mention(self, query: SentenceQuery, trace: Trace | None) -> Found:
        status, candidates, costs, reply = self._send_query(Command.FIND, query, trace)
        start, length, *choices = reply.read_numbers(f"BB{MAX_GROUPS}B")
        pattern = reply.read_text()
        found = _read_probabilities(reply, query, Found("", status, candidates, *costs, query.mention))
        if not pattern:
            return found
        sentence = query.hypotheses[reply.read_numbers("B")[0]].text if query.hypotheses else query.mention
        return replace(
            found,
            mention=sentence.encode()[start : start + length].decode(errors="replace"),
            sentence=sentence,
            pattern=pattern,
            alternatives=parse_pattern(pattern).get_alternatives(tuple(choices)),
            span=(start, start + length),
        )

    def _complete_prefix(self, query: PrefixQuery) -> Completions:
        """Convert cursors both ways: the reference numbers added entries by order, a device by flash offset."""
        if query.cursor > ADDED:
            if query.cursor - ADDED > len(self.updater.added_entries):
                raise query.make_cursor_error()
            query = replace(query, cursor=self.updater.added_entries[query.cursor - ADDED - 1].number + 1)
        status, candidates, costs, reply = self._send_query(Command.COMPLETE, query, None)
        count, cursor, has_more, character_count = reply.read_numbers("II?B")
        if cursor > ADDED:
            cursor = ADDED + 1 + [added_entry.number for added_entry in self.updater.added_entries].index(cursor - 1)
        characters = "".join(map(chr, reply.read_numbers(f"{character_count}I")))
        return Completions(query.mention, status, candidates, *costs, count, characters, has_more, cursor or None)

    def close(self) -> None:
        self._release()
