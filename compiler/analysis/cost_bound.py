"""Bounds the instructions of one `byname_resolve` on a Cortex-M4, for the build report."""

from ..image.read import Image
from ..image.tree import MAX_LEAF_KEYS, KMeansTree
from ..model.model_file import Model
from ..model.parameters import BRANCH_BUDGET, CENTRE_BUDGET, CODE_BUDGET
from ..reference.score.cost_budget import COST_BUDGET, SEARCH_COST

BOUND = 2_000_000  # the budget, the listing by shared words, and the reads that find them spent
_CODE_WORK = 60  # to score a code, with its share of keeping the nearest
_CHARGED_CODES = 3700  # what SEARCH_WORK pays for: one catalog of about 10,000 names


def _scored_codes(tree: KMeansTree, root: int) -> int:
    nodes, keys = zip(*tree.iterate_levels(root), strict=True)
    widest = (sorted((len(tree.get_children(node)) for node in level), reverse=True)[:BRANCH_BUDGET] for level in nodes)
    centres = sum(min(sum(sizes), CENTRE_BUDGET + sizes[0]) for sizes in widest)
    return centres + min(sum(map(len, keys)), CODE_BUDGET + MAX_LEAF_KEYS)


def compute_worst_case_instructions(model: Model, image: Image) -> int | None:
    """With no filter, context or added entries. The charges were not measured for the paper's encoder or tree."""
    if model.encoder.architecture != "compact" or not isinstance(image.tree, KMeansTree):
        return None
    codes = sum(_scored_codes(image.tree, root) for root in range(len(image.catalogs)))
    return BOUND + max(codes - _CHARGED_CODES, 0) * _CODE_WORK * (COST_BUDGET // SEARCH_COST - 1)
