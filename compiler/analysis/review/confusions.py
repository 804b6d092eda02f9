"""Finds the entries that are most likely to be confused with each other."""

import random
from dataclasses import dataclass
from itertools import islice

from ...core.results import Answer, Status
from ...reference.resolver import Reference
from ...text.perturb import perturb_character, perturb_spelling
from .names import IndexedName, NameIndex
from .neighbours import Pair, find_near_pairs, find_rhyming_groups
from .suggestions import Suggestion, suggest_fixes

MAX_GROUPS_LISTED = 200  # groups of each kind
MAX_GROUP_MEMBERS = 6  # of each group
MAX_PAIRS_CHECKED = 60
MAX_PAIRS_PERTURBED = 24
PERTURBATIONS_PER_PAIR = 8  # of each pair


@dataclass(frozen=True)
class ConfusionGroup:
    names: tuple[IndexedName, ...]  # the first MAX_GROUP_MEMBERS
    size: int
    suggestions: tuple[Suggestion, ...]
    confused_answers: tuple[Answer, ...] = ()  # answers to perturbed names in which the other name competes or wins

    def to_json(self) -> dict[str, object]:
        def identify_entry(name: IndexedName) -> dict[str, str]:
            return {"catalog": name.catalog, "id": name.entry.id}

        return {
            "size": self.size,
            "entries": [identify_entry(name) | {"text": name.text} for name in self.names],
            "mends": [
                identify_entry(suggestion.name) | {"action": suggestion.action, "text": suggestion.text}
                for suggestion in self.suggestions
            ],
        }


@dataclass(frozen=True)
class ConfusionList:
    count: int
    groups: tuple[ConfusionGroup, ...]  # the largest MAX_GROUPS_LISTED


@dataclass(frozen=True)
class Confusions:
    """The field names are keys of report.json."""

    same: ConfusionList  # equal names that no qualifier distinguishes
    alike: ConfusionList  # one recognition error can turn one into the other
    rhyming: ConfusionList
    qualified: ConfusionList  # equal names with different qualifiers
    unsayable: ConfusionList  # no letter or digit in any of the entry's names

    def to_json(self) -> dict[str, object]:
        return {
            kind: {"count": listing.count, "groups": [group.to_json() for group in listing.groups]}
            for kind, listing in vars(self).items()
        }


def _list_groups(names: NameIndex, groups: list[list[IndexedName]], is_duplicate: bool) -> ConfusionList:
    """Return the list of `groups` with their suggested fixes, the largest group first."""
    largest = sorted(groups, key=lambda group: -len(group))[:MAX_GROUPS_LISTED]
    return ConfusionList(
        len(groups),
        tuple(
            ConfusionGroup(
                tuple(g[:MAX_GROUP_MEMBERS]), len(g), suggest_fixes(names, g[:MAX_GROUP_MEMBERS], is_duplicate)
            )
            for g in largest
        ),
    )


def _find_duplicate_names(names: NameIndex) -> tuple[list[list[IndexedName]], list[list[IndexedName]]]:
    """Return the groups of equal names that nothing distinguishes, and those that their qualifiers do."""
    same, qualified = [], []
    for group in (list(duplicates.values()) for duplicates in names.by_key.values() if len(duplicates) > 1):
        by_qualifier: dict[str, list[IndexedName]] = {}
        for name in group:
            by_qualifier.setdefault(names.compute_key(name.entry.qualifier), []).append(name)
        if "" in by_qualifier:
            same.append(group)
        elif len(by_qualifier) < len(group):
            same += [part for part in by_qualifier.values() if len(part) > 1]
        else:
            qualified.append(group)
    return same, qualified


def _is_substitute(reference: Reference, names: NameIndex, name: IndexedName, other: IndexedName) -> bool:
    """Return whether a query for `name` would find `other` if the entries with that name were removed."""
    owners = {(owner.catalog, owner.entry.id) for owner in names.find_by_text(name.text)}
    answer = reference.resolve(name.text, accept=lambda catalog, id_: (catalog, id_) not in owners)
    return answer.status != Status.NO_MATCH and any(map(other.is_entry_of, answer.candidates[:2]))


def _find_confused_answers(reference: Reference, pair: Pair) -> tuple[Answer, ...]:
    rng, confused = random.Random(0), []
    for index in range(PERTURBATIONS_PER_PAIR):
        name, other = pair[::-1] if index % 2 else pair
        answer = reference.resolve(
            (perturb_spelling if index < PERTURBATIONS_PER_PAIR // 2 else perturb_character)(name.text, rng)
        )
        deciding = answer.candidates[: {Status.MATCH: 1, Status.AMBIGUOUS: 2}.get(answer.status, 0)]
        if any(map(other.is_entry_of, deciding)):
            confused.append(answer)
    return tuple(confused)


def _find_similar_names(reference: Reference, names: NameIndex, rhyming: list[list[IndexedName]]) -> ConfusionList:
    """List the pairs with near codes for which the reference would accept one name for the other."""
    seen = {
        (first.entry_index, other.entry_index)
        for group in rhyming[:MAX_GROUPS_LISTED]
        for first in group
        for other in group
    }
    pairs: list[Pair] = []
    for first, other in islice(find_near_pairs(reference.image, names), MAX_PAIRS_CHECKED):
        if (first.entry_index, other.entry_index) not in seen and len(pairs) < MAX_PAIRS_PERTURBED:
            seen.add((first.entry_index, other.entry_index))
            if _is_substitute(reference, names, first, other) or _is_substitute(reference, names, other, first):
                pairs.append((first, other))
    groups = [
        ConfusionGroup(pair, 2, suggest_fixes(names, pair, False), _find_confused_answers(reference, pair))
        for pair in pairs
    ]
    return ConfusionList(len(groups), tuple(sorted(groups, key=lambda group: -len(group.confused_answers))))


def find_confusions(reference: Reference, names: NameIndex) -> Confusions:
    """Return the confusable entries of the build that `reference` runs."""
    (same, qualified), rhyming = _find_duplicate_names(names), list(find_rhyming_groups(names))
    searchable = {name.entry_index for name in names.all if name.has_alphanumeric}
    empty_key_groups = [
        ConfusionGroup((name,), 1, ()) for name in names.all[: names.entry_count] if name.entry_index not in searchable
    ]
    return Confusions(
        _list_groups(names, same, True),
        _find_similar_names(reference, names, rhyming),
        _list_groups(names, rhyming, False),
        _list_groups(names, qualified, True),
        ConfusionList(len(empty_key_groups), tuple(empty_key_groups[:MAX_GROUPS_LISTED])),
    )
