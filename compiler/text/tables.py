"""The language tables that a model file stores beside its weights."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast

from .folding import Folding
from .lexicon import Lexicon
from .phrase_table import PhraseTable
from .pronunciation import Pronunciation

_Table = TypeVar("_Table")


@dataclass(frozen=True)
class LanguageTables:
    folding: Folding
    lexicon: Lexicon
    thesaurus: PhraseTable
    nicknames: PhraseTable
    pronunciation: Pronunciation

    @cached_property
    def _compiled_tables(self) -> dict[object, Any]:
        return {}

    def get_compiled(self, compile_table: Callable[["LanguageTables"], _Table]) -> _Table:
        """Return `compile_table(self)`, computed on first use: a table built from `byname.languages` data."""
        if compile_table not in self._compiled_tables:
            self._compiled_tables[compile_table] = compile_table(self)
        return cast(_Table, self._compiled_tables[compile_table])
