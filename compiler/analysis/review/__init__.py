"""Analyses a build on the host: which entries will be confused, and the recall on perturbed names."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...catalog.entries import Catalog
from ...core.progress import show_progress
from ...image.read import Image
from ...model.model_file import Model
from ...reference.resolver import Reference
from ...reference.search.lazy_embeddings import store_points
from ...reference.view.catalog_view import CatalogView
from .confusions import Confusions, find_confusions
from .estimate import Estimate, estimate_recall
from .names import NameIndex


@dataclass(frozen=True)
class Analysis:
    confusions: Confusions
    estimate: Estimate

    def to_json(self) -> dict[str, object]:
        return {"confusions": self.confusions.to_json(), "estimate": self.estimate.to_json()}


@show_progress("Looking for similar names")
def analyze_build(catalogs: Sequence[Catalog], model: Model, image: Image) -> Analysis:
    """Analyse `image` with a bounded, deterministic set of queries to the reference, whatever the catalog size."""
    reference, names = Reference(model, CatalogView(image)), NameIndex(catalogs, model.tables)
    store_points(model, image)
    return Analysis(find_confusions(reference, names), estimate_recall(reference, names))
