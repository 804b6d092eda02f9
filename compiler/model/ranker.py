"""What the ranker has learned. All scores are log-odds, in sixteenths of a nat."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

OTHER = 27  # the class of a letter outside a to z; space is class 0
CLASSES = 28
WINDOW = 5
ROW_LIMITS = (12, 12, 79, 12, 12)  # five rows then add up within a byte, so a 32-bit add serves four scores

# The columns of a profile, which gives for one symbol of a mention the score of each thing it may be.
SAME = CLASSES  # the class of a name's letter, from outside a to z, that is the mention's own
SUBSTITUTE = 0  # + class: the name has this in its place
INSERT = SAME + 1  # + class: the name has this after it, unheard
DELETE = 2 * INSERT  # the name lacks it
SKIP = DELETE + 1  # the name lacks its whole word
PROFILE = SKIP + 1  # a whole number of 32-bit words


@dataclass(frozen=True)
class Ranker:
    # [WINDOW, CLASSES, PROFILE]: a symbol's profile is the sum of one row for it and one for each neighbour
    mention_rows: NDArray[np.int8]
    # [2, CLASSES, CLASSES, 2]: a name's symbol with the one before or after it; when heard, and when not
    name_pairs: NDArray[np.int8]
    omitted_run_score: int  # a run of the name's words that the mention leaves out
    omitted_word_score: int  # each word in it
    code_weight: int  # per 64 of code distance
    offset: int
