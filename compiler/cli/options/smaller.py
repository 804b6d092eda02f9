"""The options of `build` that choose the back end and the tree."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from ...core.errors import BynameError
from ...core.options import SeededTree, TfliteMicro


def add_backend_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the encoder's back end").add_argument
    add("--backend", choices=["native", "tflm"], default="native", help="generated C (the default), or TFLite Micro")
    add("--tflm-library", metavar="FILE", help="TFLite Micro's static library, compiled for the target")
    add("--tflm-include", metavar="DIR", action="append", help="its source directory; may be repeated")
    add("--tflm-arena", metavar="BYTES", type=int, help="default: enough for its own kernels and for CMSIS-NN's")


def get_backend_options(options: Namespace) -> TfliteMicro | None:
    if options.backend == "tflm":
        return TfliteMicro(options.tflm_library, options.tflm_include or (), options.tflm_arena)
    for name in ("library", "include", "arena"):
        if getattr(options, f"tflm_{name}") is not None:
            raise BynameError(f"--tflm-{name} needs --backend tflm")
    return None


def add_tree_options(parser: ArgumentParser) -> None:
    add, defaults = parser.add_argument_group("the search tree").add_argument, SeededTree()
    add("--tree", choices=["kmeans", "seeded"], default="kmeans", help="seeded is SmallER's, and takes these options")
    add("--spill", metavar="FRACTION", type=float, help=f"of a branch's keys: alpha (default: {defaults.spill})")
    add("--budget", metavar="N", type=int, help=f"calculations in a catalog; 0 for any (default: {defaults.budget})")
    add("--grouping", metavar="LEVELS", type=int, help=f"a leaf has up to 2^LEVELS keys (default: {defaults.grouping})")
    add("--prune", action=BooleanOptionalAction, help="skip branches that cannot contain a nearer key (default: yes)")
    add("--prioritise", action=BooleanOptionalAction, help="the most promising branch first (default: yes)")
    add("--embeddings", choices=["stored", "lazy"], help="lazy encodes names again from the trie (default: stored)")


def get_tree_options(options: Namespace) -> SeededTree | None:
    names = ("spill", "budget", "grouping", "prune", "prioritise", "embeddings")
    settings = {name: getattr(options, name) for name in names if getattr(options, name) is not None}
    if options.tree == "seeded":
        return SeededTree(lazy=settings.pop("embeddings", None) == "lazy", **settings)
    if settings:
        raise BynameError(f"--{next(iter(settings))} needs --tree seeded")
    return None
