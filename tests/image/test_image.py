import random

import numpy as np
import pytest

from byname import BynameError
from byname.catalog.entries import Catalog, Entry
from byname.image.container import Section
from byname.image.lookup import Lookup, write_lookup
from byname.image.packed import MAX_WIDTH, pack_integers, unpack_integers
from byname.image.read import Image
from byname.image.sources import Sources, write_sources
from byname.image.tree import MAX_LEAF_KEYS
from byname.image.trie import Trie, write_trie
from byname.image.write import write_image
from byname.text.key_forms import Form
from byname.text.key_hash import hash_key
from support.helpers import generate_person_names


def create_catalog(ids, name="names"):
    return Catalog(name, tuple(Entry(id_, f"Name {id_}") for id_ in ids))


@pytest.mark.parametrize("width", range(MAX_WIDTH + 1))
def test_packed_values_round_trip(width):
    values = [*np.random.default_rng(width).integers(0, 1 << width, 37).tolist(), (1 << width) - 1]
    assert unpack_integers(pack_integers(values)).tolist() == values
    assert len(pack_integers(values)) == 4 + (len(values) * width + 7) // 8


@pytest.mark.parametrize("seed", range(5))
def test_trie_round_trips_texts(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("abAé東 \n", k=rng.choice((1, 2, 3, 5, 40)))) for _ in range(500)]
    trie = Trie(write_trie(texts))
    assert [trie[index] for index in range(len(trie))] == texts


def test_trie_stores_common_prefixes_once():
    texts = [f"Conference Room {floor} {side} Ceiling Light" for floor in range(200) for side in ("East", "West")]
    assert sum(map(len, write_trie(texts).values())) < sum(map(len, texts)) / 5


@pytest.mark.parametrize(
    "ids", [["1", "2", "3"], ["7", "0", "33554431"], ["012", "12"], ["33554432", "1"], ["light.hall", "é", "٣"]]
)
def test_ids_round_trip_unchanged(model, ids):
    image = Image(write_image([create_catalog(["1", "2"], "first"), create_catalog(ids)], model), model.hash)
    assert [image.get_id(entry) for entry in range(image.entry_count)] == ["1", "2", *ids]


@pytest.mark.parametrize("names", [generate_person_names(3000), ["Same"] * 1000], ids=["varied", "equal"])
def test_tree_leaves_are_small_and_contain_every_key_once(model, names):
    catalog = Catalog("names", tuple(Entry(str(row), name) for row, name in enumerate(names)))
    image = Image(write_image([catalog], model), model.hash)
    assert np.diff(image.tree.first_key).max() <= MAX_LEAF_KEYS
    sources = [image.sources[key] for key in range(image.tree.first_key[-1])]
    assert sorted(text for texts, form in sources if form == 0 for text in texts) == list(range(len(names)))
    assert sum(form == 0 for _, form in sources) == len(set(names))


@pytest.mark.parametrize(
    ("corrupt_image", "message"),
    [
        (lambda image: b"PK" + image[2:], "not a catalog image"),
        (lambda image: image[:-1], "truncated"),
        (lambda image: image[:12] + b"\x02" + image[13:], "has format 2"),
        (lambda image: image[:-9] + bytes([image[-9] ^ 1]) + image[-8:], "checksum is wrong"),
    ],
)
def test_corrupt_image_is_rejected(model, corrupt_image, message):
    with pytest.raises(BynameError, match=message):
        Image(corrupt_image(write_image([create_catalog(["1"])], model)), model.hash)


@pytest.mark.parametrize("keys", [1, 2, 255, 256, 257, 5000])
def test_hash_lookup_returns_the_key_with_few_collisions(keys):
    texts = [f"name {number}" for number in range(keys)]
    lookup = Lookup(write_lookup(texts, range(keys), keys), keys)
    assert all(number in lookup.find_keys(hash_key(text)) for number, text in enumerate(texts))
    assert sum(len(lookup.find_keys(hash_key(f"other {number}"))) for number in range(1000)) < 400


def test_sources_round_trip_and_absent_forms_use_no_bits():
    keys = [([999], Form.FULL), ([0], Form.CANONICAL), ([7, 3], Form.CANONICAL), ([0], Form.FULL)]
    sections = write_sources([form for _, form in keys], [texts for texts, _ in keys], 1000)
    assert [Sources(sections, 1000)[key] for key in range(len(keys))] == keys
    assert unpack_integers(sections[Section.KEY_SOURCES]).max() < 2048


def test_image_opens_only_with_its_model(model):
    with pytest.raises(BynameError, match="another model"):
        Image(write_image([create_catalog(["1"])], model), bytes(8))
