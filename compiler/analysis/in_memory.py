"""A reference without an output directory, for measurements on many catalogs."""

from collections.abc import Sequence

from ..catalog.entries import Catalog
from ..image.read import Image
from ..image.write import write_image
from ..model.model_file import Model
from ..reference.resolver import Reference
from ..reference.view.catalog_view import CatalogView


def index_catalogs(model: Model, catalogs: Sequence[Catalog]) -> Reference:
    """Return a reference for `catalogs` in memory, which is faster than a build."""
    return Reference(model, CatalogView(Image(write_image(catalogs, model), model.hash)))
