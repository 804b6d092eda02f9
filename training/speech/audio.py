"""The audio format that voices, conditions and recognisers share: mono float32 at `SAMPLE_RATE`."""

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]

SAMPLE_RATE = 16_000
