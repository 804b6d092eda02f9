"""Encodes a query's filter for the test firmware: one bit for each compiled entry, then one for each added entry."""

from collections.abc import Sequence
from functools import cached_property
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from ..core.resolver import Accept, Only
from ..reference.view.catalog_view import CatalogView
from .updates import DeviceEntry


class FilterBitmap:
    def __init__(self, image: CatalogView) -> None:
        self.image = image

    @cached_property
    def _compiled_entries(self) -> dict[tuple[str, str], int]:
        """The visible compiled entries by catalog and id. As in the reference, `accept` never sees a removed one."""
        image = self.image
        if not image.added:
            return image.entry_indexes
        visible_entries = set(image.visible_entries)
        return {address: entry for address, entry in image.entry_indexes.items() if entry in visible_entries}

    @cached_property
    def _compiled_indexes(self) -> NDArray[np.int64]:
        return np.fromiter(self._compiled_entries.values(), np.int64)

    def compute_bits(self, accept: Accept, added: Sequence[DeviceEntry]) -> bytes:
        """Return the bitmap of the entries that `accept` keeps. An added entry's bit is at the order of its first
        put."""
        compiled_count, compiled = self.image.entry_count, self._compiled_entries
        accepted = np.zeros(compiled_count + max((added_entry.order for added_entry in added), default=0) + 1, bool)
        if isinstance(accept, Only):
            addresses = ((catalog, id_) for catalog in self.image.catalogs for id_ in accept.ids)
            accepted[[compiled[address] for address in addresses if address in compiled]] = True
        else:
            accepted[self._compiled_indexes] = np.fromiter(map(bool, starmap(accept, compiled)), bool, len(compiled))
        for added_entry in added:
            accepted[compiled_count + added_entry.order] = bool(accept(added_entry.entry.catalog, added_entry.entry.id))
        return np.packbits(accepted, bitorder="little").tobytes()
