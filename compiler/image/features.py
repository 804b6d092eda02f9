"""The parts of the runtime that are compiled only for an image that needs them."""

from collections.abc import Collection
from dataclasses import dataclass

from ..core.errors import BynameError
from ..core.options import FEATURES, ContextOptions
from .container import Section, Sections
from .packed import unpack_integers

_FEATURE_SECTIONS = {
    "popularity": Section.POPULARITY,
    "context": Section.CONTEXT_SIGNATURES,
    "qualifiers": Section.QUALIFIER_NODES,
    "tags": Section.TAG_NAMES,
    "seeded": Section.TREE_SETTINGS,
    "reader": Section.UNCOMPRESSED_TEXTS,
}


@dataclass(frozen=True)
class Features:
    names: frozenset[str]
    lsh_bits: int  # 0 for keywords

    @property
    def unsupported_sections(self) -> set[Section]:
        """The sections that a library with these features rejects."""
        unsupported = {section for name, section in _FEATURE_SECTIONS.items() if name not in self.names}
        return unsupported if self.lsh_bits else unsupported | {Section.CONTEXT_ARRAY}

    def find_missing_options(self, sections: Sections) -> str:
        """Return the `byname build` options that `sections` need beyond these features, or an empty string."""
        available = self.names | {"reader"}  # a library with updates also reads uncompressed texts
        options = [
            f"--with {name}" for name, kind in _FEATURE_SECTIONS.items() if sections[kind] and name not in available
        ]
        if (
            sections[Section.CONTEXT_ARRAY]
            and (bits := 8 * int(unpack_integers(sections[Section.CONTEXT_SETTINGS])[0])) > self.lsh_bits
        ):
            options.append(f"--context-method lsh --context-bits {bits}")
        return " ".join(options)


def choose_features(sections: Sections, requested: Collection[str], context: ContextOptions) -> Features:
    """Return the features that `sections` need, and the `requested` ones for later images."""
    if unknown := [name for name in requested if name not in FEATURES]:
        raise BynameError(f"there is no feature {unknown[0]!r}. Choose from {', '.join(FEATURES)}.")
    names = frozenset((*requested, *(name for name, section in _FEATURE_SECTIONS.items() if sections[section])))
    return Features(names, context.bits if "context" in names and context.method == "lsh" else 0)
