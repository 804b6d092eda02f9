"""Each entry's popularity as a code that keeps its order, and from which the runtime takes a logarithm."""

from collections.abc import Iterable, Sequence
from statistics import median_low

from ..catalog.entries import Catalog
from ..model import parameters
from .container import Section, Sections
from .packed import pack_integers, unpack_integers

UNRATED = 0  # the code of an entry whose catalog has no popularity
MANTISSA_BITS = 20
_MAX_COUNT = (1 << 50) - 1  # its code is the largest value of a packed array
_MAX_SCALE = 10**6


def encode_popularity(count: int) -> int:
    """Return the code of `count`: `count + 1`, as a floating-point value with MANTISSA_BITS of precision."""
    value = min(count + 1, _MAX_COUNT)
    shift = max(value.bit_length() - MANTISSA_BITS - 1, 0)
    return (shift << MANTISSA_BITS) + (value >> shift)


def compute_log_popularity(code: int) -> int:
    """Return the approximate natural logarithm of the value that `code` represents, in sixteenths."""
    shift = max((code >> MANTISSA_BITS) - 1, 0)
    value = code - (shift << MANTISSA_BITS)
    top = value.bit_length() - 1
    return (16 * (shift + top) + (value << 4 >> top) - 16) * 11 >> 4


def find_scale(weights: Iterable[float]) -> int:
    """Return the lowest power of ten, up to a million, that turns `weights` into integer counts."""
    scale = 1
    for weight in weights:
        while scale < _MAX_SCALE and abs(weight * scale - round(weight * scale)) > 1e-7:
            scale *= 10
    return scale


def _list_weights(catalog: Catalog) -> list[float]:
    """Return each entry's popularity, or nothing if all are blank."""
    has_popularity = any(entry.popularity is not None for entry in catalog.entries)
    return [min(entry.popularity or 0, _MAX_COUNT) for entry in catalog.entries if has_popularity]


def write_popularity_scales(catalogs: Sequence[Catalog]) -> Sections:
    """Return each catalog's scale, which later changes must use too; 0 for a catalog without popularity."""
    scales = [find_scale(weights) if weights else 0 for weights in map(_list_weights, catalogs)]
    return {Section.POPULARITY_SCALES: pack_integers(scales if any(scales) else [])}


def write_popularity(catalogs: Sequence[Catalog]) -> Sections:
    """Return the section of each entry's code, then the median code. A blank is zero unless its whole catalog is."""
    codes: list[int] = []
    for catalog in catalogs:
        weights = _list_weights(catalog)
        scale = find_scale(weights)
        codes += [encode_popularity(round(weight * scale)) for weight in weights] or [UNRATED] * len(catalog.entries)
    return {Section.POPULARITY: pack_integers([*codes, median_low(filter(None, codes))] if any(codes) else [])}


class Popularity:
    def __init__(self, sections: Sections) -> None:
        self._codes = unpack_integers(sections[Section.POPULARITY])
        # Empty in an image of version 0.1.0.
        self.scales: list[int] = unpack_integers(sections.get(Section.POPULARITY_SCALES, b"")).tolist()
        self.median_log_popularity = compute_log_popularity(self._codes.item(-1)) if len(self._codes) else 0

    def __bool__(self) -> bool:
        return len(self._codes) > 0

    def __getitem__(self, entry: int) -> int:
        return self._codes.item(entry) if len(self._codes) else UNRATED


def compute_popularity_prior(popularity: Popularity, entry: int, synonym: bool) -> tuple[int, int]:
    """Return the log-popularity prior of `entry`, and its penalty if the mention matched only a `synonym`."""
    code = popularity[entry]
    prior = compute_log_popularity(code) - popularity.median_log_popularity if code else 0
    return max(-parameters.MAX_PRIOR, min(prior, parameters.MAX_PRIOR)), parameters.SYNONYM_PENALTY * synonym
