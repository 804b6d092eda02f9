"""Suggests a synonym or a new name that distinguishes an entry from those that it is confused with."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

from ...core.limits import MAX_TEXT
from ...languages.confusions import DISTINGUISHING_WORDS, SPELLING_WORD_BY_LETTER
from .names import IndexedName, NameIndex


@dataclass(frozen=True)
class Suggestion:
    name: IndexedName
    action: str  # "rename", "add synonym", "remove synonym", or "say" if the qualifier already distinguishes it
    text: str


def _list_words(name: IndexedName) -> list[str]:
    """Return the words of every field of the entry. An id such as light.porch_left often adds to the name."""
    entry = name.entry
    id_ = "" if re.search(r"\d[a-z]|/", entry.id, re.IGNORECASE) else entry.id
    entry_text = " ".join((name.text, entry.qualifier, id_, *entry.tags, entry.description[:200]))
    return re.findall(r"[^\W\d_]{4,20}", entry_text)


def _find_unique_words(name: IndexedName, others: Sequence[IndexedName]) -> Iterator[str]:
    used = {word.casefold()[:5] for other in others for word in _list_words(other)}
    used |= {word.casefold()[:5] for word in re.findall(r"\w+", name.text)}
    return (word[0].upper() + word[1:] for word in _list_words(name) if word.casefold()[:5] not in used)


def _find_single_letters(name: IndexedName) -> set[str]:
    return {word for word in name.key.split(" ") if word in SPELLING_WORD_BY_LETTER}


def _spell_out_letters(name: IndexedName, others: Sequence[IndexedName]) -> Iterator[str]:
    """Yield the name with a distinguishing letter spelled out: Pump Bravo for Pump B."""
    lettered = [other for other in others if _find_single_letters(other)]
    for match in re.finditer(r"(?<![\w'’])[A-Za-z](?![\w'’])", name.text):
        letter = match[0].lower()
        if (
            lettered
            and letter in SPELLING_WORD_BY_LETTER
            and all(_find_single_letters(name) - _find_single_letters(other) == {letter} for other in lettered)
        ):
            yield name.text[: match.start()] + SPELLING_WORD_BY_LETTER[letter] + name.text[match.end() :]


def _is_unused_name(names: NameIndex, text: str) -> bool:
    return len(text.encode()) <= MAX_TEXT and not names.find_by_text(text)


def _suggest_fix(
    names: NameIndex, name: IndexedName, others: Sequence[IndexedName], is_duplicate: bool, numbers: Iterator[int]
) -> Suggestion | None:
    """Return a fix for `name`, or None. A duplicate is renamed, since a synonym would leave the name ambiguous."""
    qualifier = names.compute_key(name.entry.qualifier)
    if qualifier and all(names.compute_key(other.entry.qualifier) != qualifier for other in others):
        return Suggestion(name, "say", f"{name.text} {name.entry.qualifier}")
    if name.is_synonym and is_duplicate:
        return Suggestion(name, "remove synonym", name.text)
    spelled = () if is_duplicate else _spell_out_letters(name, others)
    for text in (*spelled, *(f"{name.text} {word}" for word in _find_unique_words(name, others))):
        if _is_unused_name(names, text):
            return Suggestion(name, "rename" if is_duplicate else "add synonym", text)
    if name.entry_index < min(other.entry_index for other in others):
        return None  # The first may keep its name, once the others have changed theirs.
    # No field distinguishes the entry, so add a suffix. A second number would merge with the first, so use a colour.
    stem = name.text.encode()[: MAX_TEXT - 16].decode(errors="ignore")
    suffixes = (
        DISTINGUISHING_WORDS[number % len(DISTINGUISHING_WORDS)] if re.search(r"\d", name.key) else number
        for number in numbers
    )
    text = next((text for suffix in islice(suffixes, 100) if _is_unused_name(names, text := f"{stem} {suffix}")), None)
    if text is None:
        return None
    return Suggestion(name, "add synonym" if name.is_synonym else "rename", text)


def suggest_fixes(names: NameIndex, group: Sequence[IndexedName], is_duplicate: bool) -> tuple[Suggestion, ...]:
    """Return fixes for the names of `group`. `is_duplicate` means that they all have the same key."""
    numbers = count(2)
    fixes = (
        _suggest_fix(names, name, [other for other in group if other is not name], is_duplicate, numbers)
        for name in group
    )
    suggestions = tuple(filter(None, fixes))
    removals = tuple(suggestion for suggestion in suggestions if suggestion.action == "remove synonym")
    if len(removals) >= len(group) - 1:
        return removals[1 - len(group) :]
    return suggestions
