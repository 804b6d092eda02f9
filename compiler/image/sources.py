"""The texts that each key was derived from. Equal keys of one form are stored once in a catalog.

A source is an integer. Each form in the image takes a range with one value per text, and higher values index the
posting lists. Most images have few forms, so this is narrower than a field for the form. INITIALISMS has
no range in this format, so its keys always have a posting list.
"""

from collections.abc import Sequence

from ..text.key_forms import FORM_BITS, Form
from .container import Section, Sections
from .packed import pack_integers, unpack_integers


def write_sources(forms: Sequence[int], texts: Sequence[Sequence[int]], text_count: int) -> Sections:
    """Return the source sections for keys with `forms` and `texts`, which are indexes below `text_count`, best
    first."""
    runs = {form: text_count * index for index, form in enumerate(sorted({Form.FULL, *forms} - {Form.INITIALISMS}))}
    sources: list[int] = []
    postings = [sum(1 << form for form in runs)]
    for form, text_indexes in zip(forms, texts, strict=True):
        if len(text_indexes) == 1 and form in runs:
            sources.append(runs[form] + text_indexes[0])
        else:
            sources.append(text_count * len(runs) + len(postings))
            postings += [len(text_indexes) << FORM_BITS | form, *text_indexes]
    return {Section.KEY_SOURCES: pack_integers(sources), Section.KEY_POSTINGS: pack_integers(postings)}


class Sources:
    def __init__(self, sections: Sections, text_count: int) -> None:
        self._sources = unpack_integers(sections[Section.KEY_SOURCES])[
            :: 2 if sections.get(Section.UNCOMPRESSED_TEXTS) else 1
        ]
        self._postings = unpack_integers(sections[Section.KEY_POSTINGS])
        self._forms = [form.value for form in Form if sum(self._postings[:1]) >> form & 1]
        self._text_count = text_count

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, key: int) -> tuple[list[int], int]:
        """A key's texts, and its form."""
        source = self._sources.item(key)
        if (index := source - self._text_count * len(self._forms)) < 0:
            return [source % self._text_count], self._forms[source // self._text_count]
        count, form = divmod(self._postings.item(index), 1 << FORM_BITS)
        return self._postings[index + 1 :][:count].tolist(), form
