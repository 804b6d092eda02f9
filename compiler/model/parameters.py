"""The budgets and thresholds of a query. The C runtime gets the same values in `byname_config.h`."""

from ..core.limits import NAT

# Search
WEIGHT_SUM = 1000  # a query's bit weights add up to about this
MAX_WEIGHT = 31  # eight of them fit a byte
MAX_DISTANCE = 511
BEAM = 96  # tree nodes kept at each level
CENTRE_SHIFT = 2  # centres are ordered without these low bits of their distances, so that counting sorts them
BRANCH_BUDGET = 18  # branches opened at each level of each catalog,
CENTRE_BUDGET = 1500  # until this many centres are scored
CODE_BUDGET = 3000  # codes scored in each catalog, at most; and at least
MIN_CODES = 400
CONFIDENT_DISTANCE = 70  # for each step of distance that the best code so far lies beyond this,
CODES_PER_STEP = 24  # this many are scored
LEAF_MARGIN = 220  # a leaf whose centre is no further than this beyond the best code is scored too;
DEEP_LEAF_MARGIN = 170  # or than this, in a tree of several levels, whose leaves lie closer together
SHORTLIST = 32

# Filters
FILTER_SAMPLES = 128  # entries of each catalog that are tried, to see how many a filter keeps
NARROW_ENTRIES = 3000  # if it keeps no more, and no code is as near as
NARROW_DISTANCE = 150  # this, every key is scored

# Reranking
READ_MARGIN = 105  # a key this much further than the nearest is not read from the trie
ALIGN_MARGIN = 60  # a name whose similarity is this far below the best is not aligned
MIN_ALIGNED = 3  # so that an answer lists a few candidates, however far
MAX_ALIGNED = 16
MIN_ROTATION_GAIN = 3  # symbols that another order of the words must gain to be tried
ROTATION_PENALTY = 2 * NAT
MIN_UNSHARED_SCORE = -2 * NAT  # the least that the words which mention and name do not share may score
FORM_PENALTY = NAT // 2  # for each step from the whole name
CONFLICT_PENALTY = 2 * NAT
EXPANSION_PENALTY = 3 * NAT  # so that a name as its user wrote it beats a synonym or a nickname
SPELLED_LETTER_PENALTY = 3 * NAT  # half of a spelled name's score is by letters: each that the name lacks costs this,
UNSPELLED_LETTER_PENALTY = 7 * NAT // 4  # and each that the mention lacks
PARAPHRASE_SHIFT = 2  # an EQUIVALENT name loses a quarter of what its alignment lacks of the ideal,
MAX_PARAPHRASE_PENALTY = 2 * NAT  # up to this
INFLECTION_PENALTY = 2 * NAT  # and this more if it is INFLECTED
MAX_SPARSE_ENTRIES = 2000  # more entries have most single words by chance, so only a whole name may paraphrase one

# Pronunciation. Distances are in the units of its costs, where a wholly other sound is 32.
DISTANCE_LIMIT_PER_PHONEME = 14  # for each sound of the mention, and
MAX_PHONEME_DISTANCE = 144  # in all: a name that is further away loses no more
PHONEME_WEIGHT = 24  # sixteenths of a point for each unit of distance
EXPANSION_PHONEME_PENALTY = 3 * NAT  # a rewording may sound perfect, and must still lose to a name that is a sound off
HOMOPHONE_LOSS = 3 * NAT  # a name that loses less differs by less than one whole sound
OTHER_OWNER_LOSS = 5 * NAT // 4  # a possessive that loses less is a homophone, such as "mum's" for Mom's
OMITTED_NUMBER_LOSS = 2 * NAT  # so that a numbered name ranks below a homophone of the mention
SHORT_MENTION_PHONEMES = 4  # a mention of no more never matches a name at the limit: so few letters fit much by chance
PHONEME_MARGIN = 5 * NAT  # a name whose letters score this much below the best is taken to be at the limit

# Shared words, where nothing matches
MAX_SHARED_WORDS = 8
OVERLAP_SHORTLIST_KEYS = 16  # keys of the shortlist that are read again,
OVERLAP_KEYS_PER_WORD = 6  # and of each word's look-up
RARE_WORD_WEIGHT = 16  # the weight of each of its units,
MAX_WEIGHTED_LENGTH = 7  # up to this many
OMITTED_WORD_WEIGHT = 15
OVERLAP_LOG_ODDS = -146  # with no word in common,
OVERLAP_WEIGHT = 166  # and this much more with all
FIRST_WORD_BONUS = 18  # if the mention has the name's first word; and again if it starts with it, as most aliases do
ONE_WORD_PENALTY = 30  # if they share one word and the name has others: different people share first names
OVERLAP_FORM_PENALTY = 22  # for each step from the whole name
MIN_SHARED_LENGTH = 6  # a large catalog has most shorter words by chance,
SHORT_OVERLAP_PENALTY = 5  # so each unit that the shared words lack costs this
OVERLAP_RANK_PENALTY = NAT // 4  # a listed name stays below UNMATCHABLE_LOG_ODDS, by this for each name before it

# Exact matches: the whole name, spaced as the mention is, scores EXACT_SCORE.
EXACT_SCORE = 10_000
EXACT_FORM_PENALTY = 100
EXACT_SPACING_PENALTY = 10

# Popularity and context. Between equal names they count in full, as log-odds.
MAX_PRIOR = 8 * NAT - 1  # the maximum magnitude of the prior, relative to the median entry
SYNONYM_PENALTY = 2 * NAT  # a text is likelier to mean the entry that has it as its name
KEYWORD_WEIGHT = 38  # of an entry's first keyword; its keyword number
KEYWORD_DECAY = 4  # this has half of that
LSH_WEIGHT = 200  # of a perfect agreement
MAX_POSTINGS = 1024  # the entries of one name that are compared with a context
EVIDENCE_SHIFT = 3  # between different names they count an eighth, so that they never outweigh a clearly better one
EVIDENCE_MARGIN = 3 * NAT  # odds of twenty to one settle which of two equal names is meant

# Sentences
MAX_BOUNDARIES = 6  # on each side of the mention
MAX_SPANS = 8
SPAN_MARGIN = NAT  # the least by which one span's match must beat another's

# Log-odds that the word-level rules impose on the confidence model
EXACT_LOG_ODDS = 6 * NAT
OPPOSITE_LOG_ODDS = -4 * NAT  # at most, for a name that the mention contradicts
UNMATCHABLE_LOG_ODDS = -NAT  # at most, for a name with another number or sound
EQUIVALENT_LOG_ODDS = 3 * NAT  # at least, for a name that the mention paraphrases
NAMED_LOG_ODDS = 3 * NAT  # at least, if the words show that the mention means an entry
DOMINANCE_LOG_ODDS = 6 * NAT  # at least this far behind, for a name that the words show to be worse
EQUIVALENT_MARGIN = NAT // 2  # in the alignment, between two names that both paraphrase the mention
NETWORK_MARGIN = 8 * NAT  # a name that scores further behind is not worth a run of the network
UNRELATED_RATIO = 2  # a name is unrelated if the mention's other words have more symbols than this times the common
UNRELATED_SLACK = 16  # length plus this. The network has seen no such pair, so its output would be arbitrary.
MIN_LOG_ODDS = -64 * NAT

# The dialog policy, in units of PROBABILITY_ONE
OFFER_PROBABILITY = 3000  # of the offered candidates together
OFFER_RATIO = 5  # a candidate that is this many times less likely than the first is not offered
