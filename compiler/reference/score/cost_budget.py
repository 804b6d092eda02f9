"""Bounds the cost of one mention. A step is charged before it runs, and is skipped if the budget is exhausted.
Reading a name is charged afterwards, when its length is known.

The costs are Cortex-M4 instructions with the default model, rounded up from the highest measured. They are the same
on every core, so that all cores give the same answer.
"""

from dataclasses import dataclass

from ...core.limits import MAX_KEY, MAX_SYMBOLS

COST_BUDGET = 1_500_000
LOOKUP_BUDGET = 300_000  # of that, the most for the first look-up
OVERLAP_BUDGET = 300_000  # more, for the listing by shared words
OPPOSITES_BUDGET = 150_000  # a budget of its own, for the check for opposites
CANONICAL_FORM_BUDGET = 700_000  # reserved for the canonical form, which may be the only route to the entry
SEARCH_COST = 300_000  # to encode a text and to search one catalog,
SEARCH_SYMBOL_COST = 3_000  # and for each of its symbols
KEY_CODE_UNIT_COST = 250  # for each unit of a key that is reworded or marked
READ_COST = 1_500  # to read a name and make its key,
READ_BYTE_COST = 400  # and for each of its bytes, which may each have a node in the trie
CELL_COST = 26  # for each cell of an alignment,
PHONEME_CELL_COST = 10  # and of the same names' sounds
WORD_COMPARISON_COST = 30  # for each word of one key and unit of another that are compared
TOKEN_COST = 800  # to look up one token of a name in the check for opposites,
TOKEN_PAIR_COST = 100  # to compare it with one of the mention's,
COMPOUND_COST = 10_000  # and to look up the parts of compounds


@dataclass
class CostBudget:
    remaining: int = LOOKUP_BUDGET

    def charge_cost(self, cost: int) -> bool:
        """Subtract `cost` from the budget, and return whether the step may run."""
        self.remaining = max(self.remaining - cost, 0)
        return self.remaining > 0

    def charge_read(self, key: str, *texts: str) -> bool:
        """A key may be far shorter than the texts that it was derived from."""
        return self.charge_cost(READ_COST + READ_BYTE_COST * max(len(key), len("".join(texts).encode())))

    def reserve_for_canonical_form(self, spoken_form: str, words: int) -> int:
        """Withhold budget for the canonical form, and return the amount; 0 if the rest might not cover one name."""
        cells = len(spoken_form) * MAX_SYMBOLS * (2 * CELL_COST + PHONEME_CELL_COST)
        max_name_cost = (
            READ_COST + cells + MAX_KEY * (READ_BYTE_COST + KEY_CODE_UNIT_COST + WORD_COMPARISON_COST * words)
        )
        reserved = CANONICAL_FORM_BUDGET if self.remaining > CANONICAL_FORM_BUDGET + max_name_cost else 0
        self.remaining -= reserved
        return reserved

    def charge_search(self, spoken_form: str) -> bool:
        return self.charge_cost(SEARCH_COST + SEARCH_SYMBOL_COST * len(spoken_form))

    def charge_preparation(self, key: str, spoken_form: str) -> bool:
        return self.charge_cost(KEY_CODE_UNIT_COST * len(key) + (CELL_COST + PHONEME_CELL_COST) * len(spoken_form) ** 2)

    def charge_comparison(self, words: int, spoken_form: str, name_key: str, name: str, is_rotated: bool) -> bool:
        cells = len(spoken_form) * len(name) * (CELL_COST * (1 + is_rotated) + PHONEME_CELL_COST)
        return self.charge_cost(cells + len(name_key) * (KEY_CODE_UNIT_COST + WORD_COMPARISON_COST * words))

    def charge_token_comparison(self, mention_token_count: int, name_token_count: int) -> bool:
        return self.charge_cost(COMPOUND_COST + name_token_count * (TOKEN_COST + TOKEN_PAIR_COST * mention_token_count))
