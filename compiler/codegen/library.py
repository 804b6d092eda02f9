"""Generates the C library for one model and image."""

from collections.abc import Collection

from ..core import limits
from ..core.options import FEATURES, TfliteMicro
from ..core.resources import get_resource_directory
from ..image.container import Section, Sections
from ..image.features import Features
from ..image.packed import unpack_integers
from ..languages import grammar, word_classes
from ..model.model_file import Model
from ..reference.decision import probability
from ..reference.store.records import ADDED_KEY, MAX_RECORD_SIZE
from ..text.contrasts import compile_contrasts
from ..text.spelling import compile_spelling_words
from ..text.word_hash import STOP_HASHES
from .constants import collect_runtime_constants
from .encoder import OPTIONAL_FILES, compute_encoder_scratch_size, compute_extra_scratch_size, generate_encoder_files
from .layout import compute_ascii_folds, lay_out_inflections, lay_out_lexicon, lay_out_mention_rows
from .render import render_template

# The search's share is the largest with the compact encoder. stages.c will not compile if this is too small.
SCRATCH_SIZE = 6812
_CHANGE_SCRATCH = MAX_RECORD_SIZE + 920  # a record and its padding, a key, and its spoken form

Files = dict[str, bytes]  # by path within the output directory


def copy_firmware_files(source: str, destination: str, excluded_names: Collection[str] = ()) -> Files:
    """The C files at any depth under firmware/`source`, directly in `destination`."""
    paths = sorted((get_resource_directory("firmware") / source).rglob("*.[ch]"))
    return {f"{destination}/{path.name}": path.read_bytes() for path in paths if path.name not in excluded_names}


def _query_scratch(model: Model, features: Features, tflm: TfliteMicro | None) -> int:
    return SCRATCH_SIZE + compute_extra_scratch_size(model.encoder, features.names, tflm)


def _change_scratch(model: Model, tflm: TfliteMicro | None) -> int:
    """mount.c will not compile if this is too small."""
    return _CHANGE_SCRATCH + model.encoder.dimensions + compute_encoder_scratch_size(model.encoder, tflm)


def compute_scratch_size(model: Model, features: Features, tflm: TfliteMicro | None) -> int:
    return max(_query_scratch(model, features, tflm), _change_scratch(model, tflm) * ("updates" in features.names))


def generate_library_files(
    model: Model, image: bytes, sections: Sections, features: Features, tflm: TfliteMicro | None = None
) -> Files:
    config = render_template(
        "library/byname_config.h",
        limits=limits,
        scratch_size=_query_scratch(model, features, tflm),
        sections=int(Section.ID_ORDER if "seeded" in features.names else Section.TREE_SETTINGS),
        first_added_key=ADDED_KEY,
        all_sections=len(Section),
        change_scratch=_change_scratch(model, tflm),
        features=features,
        feature_names=FEATURES,
    )
    contrasts = model.tables.get_compiled(compile_contrasts)
    tables = render_template(
        "library/tables.h",
        model=model,
        mention_rows=lay_out_mention_rows(model.ranker),
        ascii_folds=compute_ascii_folds(model.tables.folding),
        lexicon=lay_out_lexicon(model.tables.lexicon),
        contrasts=contrasts,
        inflections=lay_out_inflections(contrasts.inflections),
        stop_words=sorted(STOP_HASHES),
        word_classes=word_classes,
        grammar=grammar,
        probability=probability,
        spelling_words=compile_spelling_words(),
    )
    return {
        **copy_firmware_files("include", "include"),
        "include/byname_config.h": config,
        **copy_firmware_files("runtime", "src", OPTIONAL_FILES),
        **copy_firmware_files("ports", "src"),
        "src/constants.h": render_template("library/constants.h", constants=collect_runtime_constants(model, features)),
        "src/tables.h": tables,
        **generate_encoder_files(model.encoder, "seeded" in features.names, tflm),
        "src/catalog.h": render_template("library/catalog.h", image=image, sections=sections),
        "include/byname_entries.h": render_template(
            "library/byname_entries.h", entries=unpack_integers(sections[Section.CATALOG_ENTRIES])[-1]
        ),
    }
