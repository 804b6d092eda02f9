"""The longest common subsequence of two spoken forms, computed bit-parallel."""

from ...model.parameters import MIN_ROTATION_GAIN

SYMBOL_SLOTS = 64
MAX_ROTATIONS = 5


def get_symbol_slot(unit: str) -> int:
    """Letters outside a to z share the upper slots."""
    return ord(unit) & 31 if unit == " " or "a" <= unit <= "z" else 32 | ord(unit) & 31


def compute_symbol_masks(mention: str) -> list[int]:
    """For each slot, the positions of the mention that hold it. The opening space is left out."""
    masks = [0] * SYMBOL_SLOTS
    for position, unit in enumerate(mention[1:]):
        masks[get_symbol_slot(unit)] |= 1 << position
    return masks


def compute_lcs_length(masks: list[int], name: str) -> int:
    unmatched = -1
    for unit in name[1:]:
        hits = unmatched & masks[get_symbol_slot(unit)]
        unmatched = unmatched + hits | unmatched - hits
    return (~unmatched).bit_count()


def find_best_rotation(masks: list[int], name: str) -> tuple[int, str | None]:
    """Return the best LCS length over the word rotations of `name`, and that rotation; or None if it is `name`
    itself."""
    best, rotated = compute_lcs_length(masks, name), None
    min_length = best + MIN_ROTATION_GAIN
    for offset in [offset for offset in range(1, len(name) - 1) if name[offset] == " "][:MAX_ROTATIONS]:
        text = name[offset:] + name[1 : offset + 1]
        if (length := compute_lcs_length(masks, text)) >= min_length:
            best, rotated, min_length = length, text, length + 1
    return best, rotated
