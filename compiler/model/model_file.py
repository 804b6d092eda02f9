"""A model (language tables, encoder, ranker and confidence model), and the file that holds it."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import BynameError
from ..core.resources import find_model
from ..text.folding import Folding
from ..text.lexicon import Lexicon
from ..text.phrase_table import PhraseTable
from ..text.pronunciation import Pronunciation
from ..text.tables import LanguageTables
from .confidence import Confidence, read_confidence
from .encoders.graph import Encoder
from .encoders.graph_file import check_array, read_encoder
from .encoders.layers import Arrays
from .ranker import CLASSES, PROFILE, ROW_LIMITS, WINDOW, Ranker

FORMAT_VERSION = 1
_PHRASE_TABLE_PARTS = ("hashes", "values", "records")
_PRONUNCIATION_PARTS = ("roots", "nodes", "sets", "leaves", "costs")


@dataclass(frozen=True)
class Model:
    tables: LanguageTables
    encoder: Encoder
    ranker: Ranker
    confidence: Confidence
    errors: bytes = b""  # how its names were misheard in training: for fine-tuning, never for a device

    @cached_property
    def hash(self) -> bytes:
        """Names the tables and weights that turn a text into keys and codes: all that an image depends on."""
        digest = hashlib.sha256()
        for name, array in _encoding_arrays(self).items():
            digest.update(f"{name}{array.shape}".encode() + array.tobytes())
        return digest.digest()[:8]


def _encode_json(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value, sort_keys=True).encode(), np.uint8)


def _get_phrase_table_arrays(name: str, book: PhraseTable) -> Arrays:
    return {f"{name}_{part}": getattr(book, part) for part in _PHRASE_TABLE_PARTS}


def _encoding_arrays(model: Model) -> Arrays:
    folding = model.tables.folding
    return {
        "fold_runs": folding.runs,
        "fold_values": folding.values,
        "fold_pool": folding.pool,
        "lexicon": _encode_json(vars(model.tables.lexicon)),
        **_get_phrase_table_arrays("thesaurus", model.tables.thesaurus),
        **model.encoder.to_arrays(),
    }


def serialize_model(model: Model) -> bytes:
    """The model as a NumPy `.npz` archive, the same bytes every time."""
    ranker = model.ranker
    arrays: dict[str, Any] = {
        "format": np.array(FORMAT_VERSION, np.int32),
        **_encoding_arrays(model),
        **_get_phrase_table_arrays("nicknames", model.tables.nicknames),
        **{f"pronunciation_{part}": getattr(model.tables.pronunciation, part) for part in _PRONUNCIATION_PARTS},
        **model.confidence.to_arrays(),
        "errors": np.frombuffer(model.errors, np.uint8),
        "mention_rows": ranker.mention_rows,
        "name_pairs": ranker.name_pairs,
        "ranker_scalars": np.array(
            [ranker.omitted_run_score, ranker.omitted_word_score, ranker.code_weight, ranker.offset], np.int32
        ),
    }
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()


def load_bundled_confidence(tables: LanguageTables) -> Confidence:
    """Return the confidence model of the bundled model whose tables are like `tables`. All rankers score in nats, so
    it also serves a model that has none of its own, as those of byname 0.1.0."""
    with np.load(find_model("default" if tables.pronunciation else "small")) as archive:
        return read_confidence(dict(archive))


def _from_arrays(arrays: Arrays) -> Model:
    lexicon = json.loads(arrays["lexicon"].tobytes())
    pronunciation = Pronunciation(*(arrays[f"pronunciation_{part}"] for part in _PRONUNCIATION_PARTS))
    pronunciation.check_tables()
    scalars = check_array(arrays, "ranker_scalars", np.int32, (4,), 2000).tolist()
    if max(scalars[:2]) > 0:  # the runtime's scores would not fit 16 bits
        raise ValueError("its ranker rewards omitted words")
    tables = LanguageTables(
        Folding(arrays["fold_runs"], arrays["fold_values"], arrays["fold_pool"]),
        Lexicon({word: tuple(item) for word, item in lexicon["words"].items()}, tuple(lexicon["texts"])),
        PhraseTable(*(arrays[f"thesaurus_{part}"] for part in _PHRASE_TABLE_PARTS)),
        PhraseTable(*(arrays[f"nicknames_{part}"] for part in _PHRASE_TABLE_PARTS)),
        pronunciation,
    )
    return Model(
        tables,
        read_encoder(arrays),
        Ranker(
            check_array(arrays, "mention_rows", np.int8, (WINDOW, CLASSES, PROFILE), ROW_LIMITS),
            check_array(arrays, "name_pairs", np.int8, (2, CLASSES, CLASSES, 2), 63),
            *scalars,
        ),
        read_confidence(arrays) if "known_words" in arrays else load_bundled_confidence(tables),
        arrays["errors"].tobytes(),
    )


def load_model(path: Path) -> Model:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes())) as archive:
            arrays = dict(archive)
        if arrays["format"] != FORMAT_VERSION:
            raise BynameError(
                f"{path}: the model has format {arrays['format']}, and this byname reads format {FORMAT_VERSION}"
            )
        return _from_arrays(arrays)
    except OSError as error:
        raise BynameError(f"{path}: cannot read the model: {error.strerror}") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise BynameError(f"{path}: this is not a model from `byname train`, or it is damaged: {error}") from error
