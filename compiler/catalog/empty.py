"""Catalogs that start with no entries, for a device to fill."""

from collections.abc import Sequence

from ..core.errors import BynameError
from ..core.limits import MAX_CATALOGS
from ..core.options import COLUMN_FEATURES
from ..core.validation import check_text
from .entries import Catalog


def add_empty_catalogs(catalogs: Sequence[Catalog], names: Sequence[str]) -> tuple[Catalog, ...]:
    """Return `catalogs` and an empty catalog for each of `names`."""
    all_catalogs = (*catalogs, *(Catalog(check_text("catalog's name", name), ()) for name in names))
    all_names = [catalog.name for catalog in all_catalogs]
    if invalid_names := [name for name in names if not name or all_names.count(name) > 1]:
        raise BynameError(f"an empty catalog needs a name of its own, and {invalid_names[0]!r} is not one")
    if len(all_catalogs) > MAX_CATALOGS:
        raise BynameError(f"a build takes up to {MAX_CATALOGS} catalogs, not {len(all_catalogs)}")
    return all_catalogs


def get_requested_features(requested: Sequence[str], has_empty_catalog: bool, updates: bool) -> tuple[str, ...]:
    """Return the features to compile. An empty catalog adds updates, and the column features if none is given."""
    if not updates and (has_empty_catalog or "updates" in requested):
        raise BynameError("--no-updates does not go with --empty or `--with updates`")
    if not has_empty_catalog:
        return tuple(requested)
    return (*requested, "updates", *(() if requested else COLUMN_FEATURES))
