"""The queries, and the interface that the reference and devices implement."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import TracebackType
from typing import TypeVar, cast

from .errors import BynameError, InvalidRequestError
from .hypotheses import Hypothesis, check_hypotheses
from .limits import DEFAULT_PAGE_SIZE, MAX_ENTRIES, MAX_PAGE, MAX_QUERY_TAGS, MAX_STRICTNESS, MAX_TEXT, PROBABILITY_ONE
from .results import Answer, Completions, Found, Trace

NO_PATTERNS_MESSAGE = "this build has no patterns to find a mention with. Build it with --patterns FILE."

Accept = Callable[[str, str], bool]  # given a catalog's name and an id: may this entry be found?
Utterance = str | bytes | Sequence[str | Hypothesis]  # one transcript, or an N-best list
_Self = TypeVar("_Self", bound="Resolver")


class Only:
    """An `accept` filter for the entries with `ids`. For a device, any other filter must be called for every entry."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = frozenset([ids] if isinstance(ids, str) else ids)

    def __call__(self, catalog: str, id_: str) -> bool:
        return id_ in self.ids


@dataclass(frozen=True)
class Query:
    mention: str
    catalog: str | None = None
    strictness: int = 0
    context: str = ""
    tags: tuple[str, ...] = ()
    accept: Accept | None = None
    min_probability: int = 0  # in units of PROBABILITY_ONE; 0 for the default
    hypotheses: tuple[Hypothesis, ...] = ()  # an N-best list, whose first text is `mention`


@dataclass(frozen=True)
class SentenceQuery(Query):
    """Its `mention` is the whole sentence. The answer is a `Found`."""


@dataclass(frozen=True)
class PrefixQuery(Query):
    """Its `mention` is what has been typed. The answer is a `Completions`."""

    words: bool = False
    limit: int = MAX_PAGE
    cursor: int = 0

    def make_cursor_error(self) -> BynameError:
        return BynameError(f"{self.cursor} is not a cursor of this build")


@dataclass(frozen=True)
class EntryInfo:
    catalog: str
    id: str
    name: str
    qualifier: str
    synonyms: tuple[str, ...]  # user synonyms last


def _decode_text(field_name: str, text: str | bytes) -> str:
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise InvalidRequestError(
            f"the {field_name} {data[:80]!r} is not valid UTF-8 at byte {error.start + 1}"
        ) from error


def _parse_utterance(field_name: str, utterance: Utterance) -> tuple[Hypothesis, ...]:
    items = [utterance] if isinstance(utterance, str | bytes | bytearray | Hypothesis) else utterance
    pairs = ((item, None) if isinstance(item, str | bytes | bytearray) else item for item in items)
    hypotheses = tuple(Hypothesis(_decode_text(field_name, text), log_probability) for text, log_probability in pairs)
    check_hypotheses(hypotheses)
    return hypotheses


def _quantize_probability(min_probability: float | None) -> int:
    if min_probability is None:
        return 0
    if not 0 <= min_probability <= 1:
        raise BynameError(f"min_probability must be from 0 to 1, got {min_probability}")
    return max(math.ceil(round(min_probability * PROBABILITY_ONE, 6)), 1)


def _parse_tags(tags: str | Sequence[str]) -> tuple[str, ...]:
    joined = _decode_text("tag", tags if isinstance(tags, str) else "|".join(tags))
    tag_list = tuple(filter(None, joined.split("|")))
    if len(tag_list) > MAX_QUERY_TAGS or len(joined.encode()) > MAX_TEXT or "\0" in joined:
        raise BynameError(f"a query takes up to {MAX_QUERY_TAGS} tags, of {MAX_TEXT} bytes in all and with no NUL")
    return tag_list


def check_catalog(catalog: str | None, catalogs: Sequence[str]) -> None:
    if catalog is not None and catalog not in catalogs:
        raise BynameError(f"there is no catalog {catalog!r} in this build, which has {', '.join(map(repr, catalogs))}")


class Resolver(ABC):
    """Answers queries. Use it in a `with` block, or call `close`, to release its emulator or port."""

    catalogs: Sequence[str]
    max_page_size = MAX_ENTRIES  # completions that one `run` can give

    def resolve(
        self,
        mention: Utterance,
        *,
        catalog: str | None = None,
        strictness: int = 0,
        min_probability: float | None = None,
        context: str | bytes = "",
        tags: str | Sequence[str] = (),
        accept: Accept | None = None,
    ) -> Answer:
        """Find the entry that `mention` means, in one catalog or in all.

        `mention` is a transcript, or a list of up to 8, best first: texts, or `Hypothesis` pairs with the recognizer's
        scores. A match needs `min_probability`. A positive `strictness` raises that threshold; 16 is one nat.
        `context` is compared with the entries' descriptions. Only entries that have all the `tags`, and that
        `accept` returns true for, are found.
        """
        hypotheses = _parse_utterance("mention", mention)
        return self.run_query(
            self._create_query(hypotheses, catalog, strictness, min_probability, context, tags, accept)
        )

    def find(
        self,
        sentence: Utterance,
        *,
        catalog: str | None = None,
        strictness: int = 0,
        min_probability: float | None = None,
        context: str | bytes = "",
        tags: str | Sequence[str] = (),
        accept: Accept | None = None,
    ) -> Found:
        """Resolve the mention in a sentence that matches one of the build's patterns. `catalog` restricts it to the
        patterns that name that one; the other options are those of `resolve`."""
        hypotheses = _parse_utterance("sentence", sentence)
        query = self._create_query(hypotheses, catalog, strictness, min_probability, context, tags, accept)
        return cast(Found, self.run_query(SentenceQuery(**vars(query))))

    def complete(
        self,
        prefix: str | bytes,
        *,
        catalog: str | None = None,
        words: bool = False,
        limit: int = DEFAULT_PAGE_SIZE,
        cursor: int | None = None,
        tags: str | Sequence[str] = (),
        accept: Accept | None = None,
    ) -> Completions:
        """List up to `limit` entries that start with `prefix`, or with `words`, that have a word which does.

        The most popular come first. An answer's `cursor` gives the next page.
        """
        if limit < 1 or not 0 <= (cursor or 0) < 1 << 32:
            raise BynameError(
                f"the limit must be at least 1 and the cursor from an earlier page, got {limit}, {cursor}"
            )
        hypotheses = (Hypothesis(_decode_text("prefix", prefix)),)
        query = PrefixQuery(**vars(self._create_query(hypotheses, catalog, 0, None, "", tags, accept)), words=words)
        pages: list[Completions] = []
        while not pages or (limit > 0 and cursor):
            size = min(limit, self.max_page_size)
            pages.append(cast(Completions, self.run_query(replace(query, limit=size, cursor=cursor or 0))))
            limit, cursor = limit - size, pages[-1].cursor
        return replace(pages[0], candidates=tuple(found for page in pages for found in page.candidates), cursor=cursor)

    def _create_query(
        self,
        hypotheses: tuple[Hypothesis, ...],
        catalog: str | None,
        strictness: int,
        min_probability: float | None,
        context: str | bytes,
        tags: str | Sequence[str],
        accept: Accept | None,
    ) -> Query:
        check_catalog(catalog, self.catalogs)
        if abs(strictness) > MAX_STRICTNESS:
            raise BynameError(f"strictness {strictness} is outside -{MAX_STRICTNESS} to {MAX_STRICTNESS}")
        filters = _decode_text("context", context), _parse_tags(tags), accept
        threshold = _quantize_probability(min_probability)
        return Query(hypotheses[0].text, catalog, strictness, *filters, threshold, hypotheses if hypotheses[1:] else ())

    def entries(self, catalog: str | None = None) -> Iterator[EntryInfo]:
        """The entries that can be found: the compiled ones, and then the added ones in order of creation."""
        raise NotImplementedError

    @abstractmethod
    def run_query(self, query: Query, trace: Trace | None = None) -> Answer:
        """Answer a query that is known to be valid, and append each stage's output to `trace`."""

    def close(self) -> None:  # noqa: B027 (only some resolvers hold anything)
        """Release whatever the resolver holds."""

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()
