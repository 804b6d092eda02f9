"""The inputs that each fuzzer starts from. The C file of each target says what their bytes mean."""

import random
import struct

from byname.harness.frames import encode_frame
from byname.image.container import PACKED, Section, read_container, read_model_hash
from byname.text.perturb import generate_variant
from support.helpers import generate_random_unicode, truncate_text

from .catalogs import (
    IMAGES,
    KEYWORDS,
    LARGE,
    LAZY,
    LSH,
    NAMES_ONLY,
    STATIONS,
    TINY,
    UNCOMPRESSED,
    create_default_catalogs,
    create_large_catalogs,
    load_hard_cases,
    load_word_cases,
)

STRICT, FILTER, NARROW, TRACE, ANY_WORD, FAILING, PROBABLE = (1 << bit for bit in range(7))
(
    PUT,
    REMOVE,
    CLEAR,
    ADD_SYNONYM,
    REMOVE_SYNONYM,
    INSTALL,
    UNINSTALL,
    DROP,
    RESTART,
    STANDARD_QUERY,
    RESOLVE,
    FAIL_WRITE,
    FAIL_READ,
) = range(13)
EDIT_BYTES, EDIT_RECORD, EDIT_BLOCK, EDIT_SLOT, CORRUPT_BYTES, FILL, MOVE_LAST = range(13, 20)
IMAGE_EDITS, FILL_BYTES, FILL_VALUES, SET_WIDTH, SET_FIELD = 10, 2, 4, 6, 7
CHANGED, ALL_QUERIES = 4, 0xC0
NOT_UTF8 = [b"\x80", b"a\xc3", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x28\xa1", b"\xff"]
EXTREMES = [0, 1, 2, 7, 31, 127, 128, 255, 256, 0xFFFF, 0x1FFFFFF, 0x7FFFFFF, 0x7FFFFFFF, 0xFFFFFFFF]
MENTIONS = [
    *("the boss", "our song", "greeting", "hello", "hallo", "porch light three", "lantern", "rex", "liz", "bob smith"),
    *("eighty eight point one", "one oh five one", "eighty eight five", "k q e d", "rocky five", "東都", "東京大阪川"),
    *("the lounge lights", "smith john", "same name", "saim name", "hello by the strangers", "", " ", "%" * 255),
    *(
        "j o h n space s m i t h",
        "h e double l o",
        "m as in mike a r i 8",
        "lima india zulu uh z for zoo",
        "ex why zee",
    ),
    *("two thousand and nineteen", "one hundred and first", "nineteen eighty four", "x" * 256, *STATIONS),
]


def _encode_text(text):
    data = text.encode()[:255]
    return bytes([len(data)]) + data


def _encode_strings(*texts):
    encoded = (text if isinstance(text, bytes) else text.encode() for text in texts)
    return b"".join(struct.pack("<H", len(data)) + data for data in encoded)


def _choose_rarely(rng, options, otherwise=""):
    return rng.choice(options) if rng.random() < 0.2 else otherwise


def _choose_entry(rng, image):
    catalog = rng.choice(
        create_large_catalogs() if image == LARGE and rng.random() < 0.8 else create_default_catalogs()
    )
    return catalog.name, rng.choice(catalog.entries if image in (KEYWORDS, LSH, LARGE) else catalog.entries[:14])


def _generate_mention(rng, entry):
    words = entry.name.split()
    text = rng.choice(
        [
            entry.name,
            entry.name,
            rng.choice(words),
            " ".join(reversed(words)),
            f"{entry.name} {rng.choice(('by', 'in the', 'at', ''))} {entry.qualifier or 'queen'}",
            f"{entry.qualifier} {entry.name}",
            rng.choice(MENTIONS),
            rng.choice(load_hard_cases())["mention"],
            generate_random_unicode(rng),
        ]
    )
    return generate_variant(text, rng) if text.strip() and rng.random() < 0.35 else text


def _generate_lines(rng, write, entry):
    """Return one text, or now and then an N-best list with a hypothesis on each line."""
    text = write(rng, entry)
    others = (
        rng.choice((write(rng, entry), generate_variant(text or "x", rng), text))
        for _ in range(_choose_rarely(rng, (1, 2, 4, 7, 8), 0))
    )
    return b"\n".join(
        [
            text.encode(),
            *(
                _choose_rarely(rng, [b"", rng.choice(NOT_UTF8), *[other.encode()] * 6], other.encode())
                for other in others
            ),
        ]
    )


def _generate_query(rng, write):
    image = rng.choice([KEYWORDS] * 8 + [LSH, LSH, UNCOMPRESSED, LARGE, LARGE, *IMAGES])
    catalog, entry = _choose_entry(rng, image)
    flags = sum(flag for flag in (STRICT, FILTER, NARROW, TRACE, ANY_WORD, PROBABLE, FAILING) if rng.random() < 0.1)
    options = struct.pack(
        "<BBhBI",
        4 * image + rng.randrange(4),
        flags | ANY_WORD * (rng.random() < 0.3),
        rng.choice((0, 3, 20, 1000, -1000, 1001)),
        _choose_rarely(rng, (1, 16, 17), 0),
        _choose_rarely(rng, (0, 0, 2, 1 << 31), 0),
    )
    tags = ["|".join(entry.tags), "rare", "new", "light|upstairs", "unknown", "|", "light|" * 9]
    context = rng.choice(("", "", entry.description, "rock on the telephone 東京"))
    text = rng.choice(NOT_UTF8) if rng.random() < 0.02 else _generate_lines(rng, write, entry)
    return (
        options
        + _encode_strings(_choose_rarely(rng, (catalog, catalog, "pets", "none")), _choose_rarely(rng, tags))
        + _encode_text(context)
        + text
    )


def generate_mention_seed(rng):
    return _generate_query(rng, _generate_mention)


def generate_sentence_seed(rng):
    forms = ["call {}", "please play {} now", "turn the {} off", "turn on {}", "how far is {} from here", "{} weather"]
    forms += ["{}を再生", "tune to {}", "Tune to, {}!", "{}", "play play call {} on off", "could you um shuffle {}"]
    return _generate_query(rng, lambda rng, entry: rng.choice(forms).format(_generate_mention(rng, entry)))


def generate_prefix_seed(rng):
    return _generate_query(
        rng, lambda rng, entry: rng.choice((entry.name, _generate_mention(rng, entry)))[: rng.choice((0, 1, 2, 6, 300))]
    )


def generate_context_seed(rng):
    entry = rng.choice(create_default_catalogs()[3].entries)
    text = " ".join(rng.choice((entry.description, generate_random_unicode(rng))) for _ in range(rng.choice((0, 1, 9))))
    start = bytes([rng.randrange(4 * NAMES_ONLY + 4), rng.choice((0, 2, 255))])
    return start + _encode_text(_generate_mention(rng, entry)) + text.encode() + _choose_rarely(rng, NOT_UTF8, b"")


def _generate_item(rng):
    catalog, entry = _choose_entry(rng, UNCOMPRESSED)
    texts = [
        _choose_rarely(rng, ("", "pets"), catalog),
        rng.choice((entry.id, entry.id, "new", "x")),
        rng.choice((entry.name, entry.name, "Hello", "東京", truncate_text(_generate_mention(rng, entry)))),
        rng.choice(("|".join(entry.synonyms), "|".join(entry.synonyms), "greeting| |our song", "x|" * 400)),
        _choose_rarely(rng, ("new|light", "rare"), "|".join(entry.tags)),
        _choose_rarely(rng, ("The Strangers",), entry.qualifier),
        _choose_rarely(rng, ("rock on the telephone", "é" * 300), entry.description),
    ]
    return texts, _choose_rarely(rng, EXTREMES, int(entry.popularity or 0))


def generate_frame_seed(rng, tiny):
    def encode_request(command, body=b""):
        return struct.pack("<BH", command, rng.randrange(1 << 16)) + body

    def encode_change(command, number, texts=()):
        return encode_request(command, struct.pack("<I", number) + "".join(f"{text}\0" for text in texts).encode())

    def generate_requests():
        texts, popularity = _generate_item(rng)
        query = struct.pack("<BhI", rng.randrange(16), 0, 0) + f"\0{_choose_rarely(rng, ['light'])}\0".encode()
        return rng.choice(
            [
                [encode_request(rng.choice((2, 5, 6)), query + rng.choice(("", "call ")).encode() + texts[2].encode())],
                [encode_request(3, struct.pack("<IB", 0, 1) + texts[6].encode())],
                [encode_request(4, struct.pack("<IB", rng.choice(EXTREMES), 0) + b"\x7e\x7d\xff")],
                [encode_change(0x10, popularity, texts)],
                [encode_change(0x10, popularity, [*texts, "0000000a000000ff"])],
                [encode_change(0x11, 0, [*texts[:2], rng.choice(("0000000200000000", "0000000a000000ff"))])],
                [encode_change(rng.randrange(0x11, 0x1D), rng.randrange(2), texts[:3])],
                [encode_request(0x15, bytes(4) + tiny), encode_change(0x16, rng.randrange(2))],
            ]
        )

    chunks = [(0, payload) for payload in [encode_request(1), *(one for _ in range(5) for one in generate_requests())]]
    chunks.insert(rng.randrange(3), (0x8000, encode_frame(encode_request(1))[rng.randrange(3) :]))
    return b"".join(struct.pack("<H", raw | len(payload)) + payload for raw, payload in chunks)


def generate_image_seed(rng, tiny):
    start = (
        bytes([rng.randrange(16) | _choose_rarely(rng, (0, 0, 16, 32), 0)])
        + rng.randbytes(3)
        + _encode_text(rng.choice(MENTIONS))
    )
    if rng.random() < 0.03:
        return bytes([len(IMAGES)]) + start + tiny[: rng.choice((3, 20, None))]
    edits = (
        struct.pack(
            "<BBHI", rng.randrange(IMAGE_EDITS), rng.choice([*Section]), rng.choice(EXTREMES[:10]), rng.choice(EXTREMES)
        )
        for _ in range(rng.choice((1, 2, 5)))
    )
    return bytes([rng.choice([KEYWORDS, KEYWORDS, LSH, UNCOMPRESSED, *IMAGES])]) + start + b"".join(edits)


def generate_corrupt_sections(images):
    """Generate seeds in which one section has the maximum count, extreme values, or is missing."""
    sections_by_image = [read_container(data, read_model_hash(data)) for data in images]
    for section in Section:
        corruptions = [(SET_WIDTH, 0, 0x7FFFFFF), (SET_WIDTH, 1, 0), (FILL_VALUES, 0, 0x1FFFFFF)]
        for number in [number for number in (KEYWORDS, LSH, UNCOMPRESSED, LARGE) if sections_by_image[number][section]][
            :1
        ]:
            for kind, offset, value in corruptions if section in PACKED else [(FILL_BYTES, 0, 0), (FILL_BYTES, 0, 255)]:
                yield struct.pack("<BB4xBBHI", number, ALL_QUERIES, kind, section, offset, value)
        for number in [number for number in (UNCOMPRESSED, LSH, KEYWORDS) if sections_by_image[number][section]][:1]:
            yield struct.pack("<BB4xBBHI", number, ALL_QUERIES | CHANGED, SET_FIELD, section, 0, 255)


def generate_store_seed(rng):
    def generate_action(known):
        texts, popularity = _generate_item(rng)
        known.append(texts)
        item, (catalog, id_, name, *_) = _encode_strings(*texts) + struct.pack("<I", popularity), rng.choice(known)
        named = _encode_strings(
            _choose_rarely(rng, [""], catalog), id_, rng.choice(("the boss", "the boss", "our song", name))
        )
        edit = struct.pack("<BHB", rng.randrange(8), rng.randrange(90), 1) + bytes([rng.choice(EXTREMES[:8])])
        kinds = [
            (8, PUT, item),
            (1, FILL, bytes([rng.randrange(24)]) + item),
            (3, REMOVE, named),
            (1, CLEAR, named),
            (4, ADD_SYNONYM, named),
            (2, REMOVE_SYNONYM, named),
            (
                1,
                INSTALL,
                bytes([2 * rng.choice((UNCOMPRESSED, NAMES_ONLY, TINY, *IMAGES)) + _choose_rarely(rng, [1], 0)]),
            ),
            (0.5, UNINSTALL, rng.randbytes(1)),
            (0.2, DROP, b""),
            (1, RESTART, bytes([rng.choice((built_in, rng.choice(IMAGES)))])),
            (4, STANDARD_QUERY, rng.randbytes(1)),
            (4, RESOLVE, _encode_text(generate_variant(name or "x", rng) if rng.random() < 0.5 else name)),
            (2, rng.choice((FAIL_WRITE, FAIL_READ)), bytes([rng.randrange(6)])),
            (1, rng.choice((EDIT_BYTES, EDIT_RECORD, MOVE_LAST, EDIT_BLOCK, CORRUPT_BYTES)), edit),
            (0.2, EDIT_SLOT, struct.pack("<H", rng.randrange(999))),
        ]
        _, kind, body = rng.choices(kinds, [weight for weight, *_ in kinds])[0]
        return bytes([kind]) + body

    built_in, known = rng.choice((UNCOMPRESSED, UNCOMPRESSED, UNCOMPRESSED, KEYWORDS, NAMES_ONLY, LAZY, *IMAGES)), []
    geometry = [rng.choice((1, 3, 7, 15)), rng.randrange(7), rng.choice((0, 2, 3, 5, 8)), rng.randrange(32), built_in]
    return bytes(geometry) + b"".join(generate_action(known) for _ in range(rng.randint(4, 24)))


def generate_corrupt_records():
    """Generate seeds that corrupt each byte of a record at the end of the flash."""
    item = _encode_strings("songs", "1", "Hello (Live)", "hi", "new", "Adele", "telephone") + bytes(4)
    named = _encode_strings("songs", "1", "our song")
    uses = b"".join(bytes([STANDARD_QUERY, number]) for number in (4, 6, 13, 25, 31)) + bytes([ADD_SYNONYM]) + named
    for offset in range(4, 140):
        edit = struct.pack("<BBHBB", MOVE_LAST, 2, offset, 1, (255, 1, 0)[offset % 3])
        yield bytes([3, 0, 2, 0, UNCOMPRESSED, PUT]) + item + edit + uses


def generate_row_changes(rng):
    """Changes to a catalog whose ids are row numbers, between firmware updates that reorder its rows."""
    actions = []
    for _ in range(rng.randint(10, 30)):
        id_ = str(rng.choice((1, 2, 3, 4, 5, 6, 13, 14)))
        entry = _encode_strings("songs", id_, "our song")
        item = _encode_strings("songs", id_, "Hello", "", "", "", "") + bytes(4)
        image = rng.choice((NAMES_ONLY, NAMES_ONLY, TINY, TINY, KEYWORDS))
        choices = [(PUT, item), (REMOVE, entry), (ADD_SYNONYM, entry), (RESTART, bytes([image]))] * 4
        choices += [(CLEAR, entry), (FAIL_WRITE, bytes([rng.randrange(3)])), (FILL, b"\x08" + item)]
        kind, body = rng.choice(choices)
        actions.append(bytes([kind]) + body)
    return bytes([rng.choice((1, 7)), rng.randrange(2), 2, 0, NAMES_ONLY]) + b"".join(actions)


def generate_all_seeds(images):
    """Return the seeds of each target."""
    tiny = images[TINY]
    makers = {
        "mention": (1200, generate_mention_seed),
        "sentence": (300, generate_sentence_seed),
        "prefix": (300, generate_prefix_seed),
        "context": (80, generate_context_seed),
        "frame": (60, lambda rng: generate_frame_seed(rng, tiny)),
        "image": (300, lambda rng: generate_image_seed(rng, tiny)),
        "store": (250, generate_store_seed),
    }
    seeds = {name: [make(random.Random(offset)) for offset in range(count)] for name, (count, make) in makers.items()}
    seeds["image"] += generate_corrupt_sections(images)
    default_options = struct.pack("<BBhBI", 4 * KEYWORDS, 0, 0, 0, 0) + _encode_strings("hard", "") + _encode_text("")
    seeds["mention"] += (default_options + mention.encode() for mention, _ in load_word_cases())
    seeds["store"] += (generate_row_changes(random.Random(seed)) for seed in range(60))
    seeds["store"] += generate_corrupt_records()
    return seeds
