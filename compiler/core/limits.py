"""Limits that the reference, the image and the C runtime share."""

MAX_TEXT = 255  # bytes of UTF-8 in a name, an id or a mention
MAX_KEY = 255  # UTF-16 units in a key
MAX_SYMBOLS = 64  # symbols that the encoder and the ranker see
MAX_CANDIDATES = 5  # in an answer
MAX_STRICTNESS = 1000
MAX_CATALOGS = 64
MAX_ENTRIES = 2_000_000  # names and synonyms in one build
MAX_TAGS = 1000  # different ones in a build
MAX_QUERY_TAGS = 8
MAX_GROUPS = 8  # of optional words or alternatives in a pattern
MAX_PATTERN_AFFIXES = 16_384  # ways to say what comes before or after the slot, in all the patterns
DEFAULT_PAGE_SIZE = 8  # completions, unless the caller asks for another number
MAX_PAGE = 16  # completions in one call to the device
MAX_NEXT = 64  # characters that are listed as able to come next
MAX_SIGNATURE_BITS = 8192
CODE_BITS = 128
FILTER_STEP = 32  # the kernels work on whole blocks of filters
MAX_FILTERS = 512  # the DSP kernel keeps 256 times a sum of this many products in 32 bits
STACK = 2048  # bytes that the library and the test application stay within
TFLM_STACK = 4096  # bytes that TFLite Micro, the library and the test application stay within
INDEX_BITS = 23  # a hit is distance << INDEX_BITS | key or node, so that hits sort by distance
INDEX_MASK = (1 << INDEX_BITS) - 1
FIRST_IDEOGRAPH = 0x2E80
