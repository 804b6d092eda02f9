"""Each kernel at its limits: full accumulators, the longest texts, and an image at an odd address."""

import re
from dataclasses import replace

import numpy as np
import pytest

import byname
from byname.boards import firmware
from byname.core.limits import CODE_BITS, MAX_FILTERS, MAX_SYMBOLS, MAX_TEXT
from byname.core.options import FEATURES
from byname.core.resolver import Query
from byname.model.encode import to_encoder_symbols
from byname.model.encoders.graph import BIAS_LIMIT, LETTERS, TAP_LIMIT, TAPS, CompactEncoder, Convolution
from byname.model.encoders.layers import Dense
from byname.model.model_file import serialize_model
from byname.model.ranker import ROW_LIMITS
from support.helpers import assert_device_equals_reference, truncate_text, write_names, write_table

ON, OFF = "ab" * (MAX_SYMBOLS // 2), "yz" * (MAX_SYMBOLS // 2)
# Each grows as it is folded or verbalized, or gives the most words.
LONGEST = [
    truncate_text(piece * MAX_TEXT)
    for piece in ("a", "a ", "9", "7 ", "%", "&", "ﬃ", "½", "ﷺ", "東", "한", "𠀀", "(x)")
]


def create_saturating_graph(bias, pool_shift):
    """Return a graph in which ON drives every filter to its maximum and OFF to its minimum. The dense weights take
    both extremes in each pairing, and half of the biases cancel ON, so that clamping masks no wrong bit."""
    taps = np.full((TAPS, LETTERS, MAX_FILTERS), TAP_LIMIT, np.int8)
    taps[:, LETTERS // 2 :] = -TAP_LIMIT
    convolution = Convolution(taps, np.full(MAX_FILTERS, bias, np.int32))
    signs = np.resize([1, 1, 1, -1, -1, 1, -1, -1], CODE_BITS)
    pooled = min(round(int(convolution(encode_symbols(ON))[0, :, 0].sum()) / 2**pool_shift), 255)
    biases = np.arange(CODE_BITS) - signs * 127 * MAX_FILTERS * pooled * (np.arange(CODE_BITS) // 8 % 2)
    weights = np.repeat(127 * signs[:, None], MAX_FILTERS, axis=1)
    return CompactEncoder(convolution, pool_shift, Dense(weights.astype(np.int8), biases.astype(np.int32), 1))


def encode_symbols(text):
    return np.array([list(to_encoder_symbols(text))], np.uint8)


@pytest.mark.parametrize("target", ["host", "cortex-m4", "cortex-m55"])
@pytest.mark.parametrize(("bias", "pool_shift"), [(BIAS_LIMIT, 6), (0, 1)], ids=["convolution", "dense"])
def test_device_equals_the_reference_at_accumulator_limits(model, target, bias, pool_shift, tmp_path):
    graph = create_saturating_graph(bias, pool_shift)
    for text in (ON,) if bias else (ON, OFF):
        assert (np.abs(graph(encode_symbols(text)).astype(int)) < 127).sum() == CODE_BITS // 2
    (tmp_path / "model.npz").write_bytes(serialize_model(replace(model, encoder=graph)))
    names = write_names(tmp_path / "names.csv", ["The Only Name"])
    output_directory = byname.build(names, tmp_path / "out", target=target, model=tmp_path / "model.npz").folder
    assert_device_equals_reference(output_directory, target, map(Query, (ON, OFF, ON[:32] + OFF[:32])))


@pytest.mark.parametrize("target", ["host", "cortex-m55"])
@pytest.mark.parametrize("sign", [1, -1])
def test_device_equals_the_reference_at_alignment_limits(model, target, sign, tmp_path):
    rows = np.broadcast_to(sign * np.array(ROW_LIMITS)[:, None, None], model.ranker.mention_rows.shape)
    pairs = np.full_like(model.ranker.name_pairs, sign * 63)
    ranker = replace(model.ranker, mention_rows=rows.astype(np.int8), name_pairs=pairs, omitted_run_score=-2000)
    (tmp_path / "model.npz").write_bytes(serialize_model(replace(model, ranker=ranker)))
    texts = [ON, OFF, "xy " * 30, "q", "жab" * 25, *("m" * length + " tail" for length in range(6, 11))]
    names = write_names(tmp_path / "names.csv", texts)
    output_directory = byname.build(names, tmp_path / "out", target=target, model=tmp_path / "model.npz").folder
    assert_device_equals_reference(output_directory, target, (Query(f"w{text[1:]}") for text in texts))


def misalign_image(files):
    """Insert a byte before the image in `files`."""
    edits = [
        ("src/catalog.h", rb"catalog\[\d*\] = {", b"catalog[] __attribute__((aligned(4))) = {0,"),
        ("harness/board.h", rb"\(\) byname_catalog\n", rb"() (byname_catalog + 1)\n"),
        ("harness/board.h", rb"\(\) byname_catalog_size\n", rb"() (byname_catalog_size - 1)\n"),
    ]
    for name, before, after in edits:
        text, count = re.subn(before, after, files[name])
        assert count == 1
        files = files | {name: text}
    return files


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m4", "cortex-m55"])
def test_device_equals_the_reference_on_maximum_length_texts_at_an_odd_address(target, tmp_path, monkeypatch):
    """A Cortex-M0 faults on any word that is not aligned, and the others on some instructions."""
    moved, lay_out = [], firmware.materialize_files
    monkeypatch.setattr(firmware, "materialize_files", lambda files: moved.append(1) or lay_out(misalign_image(files)))
    output_directory = byname.build(
        write_names(tmp_path / "n.csv", LONGEST), tmp_path / "out", target=target, model="small"
    ).folder
    assert moved
    assert_device_equals_reference(
        output_directory, target, map(Query, [*LONGEST, *(f"q{name[2:]}" for name in LONGEST)])
    )


def test_device_equals_the_reference_from_zero_to_saturated_popularity(tmp_path):
    rows = [(name, count) for name in ("Springfield", "Springfeld") for count in (0, 1e-9, 2**49, 1e300)]
    table = write_table(tmp_path / "names.csv", ["name", "popularity"], rows)
    output_directory = byname.build(table, tmp_path / "out", model="small", features=FEATURES).folder
    assert [found.id for found in byname.load(output_directory).resolve("springfield").candidates[:2]] == ["4", "3"]
    assert_device_equals_reference(output_directory, "host", map(Query, ("springfield", "spring feld", "sprinkfield")))
