"""The settings of a training run. The defaults produce the bundled model."""

import math
from dataclasses import dataclass, field, fields

from ..core.errors import BynameError
from ..core.limits import FILTER_STEP, MAX_FILTERS

ARCHITECTURES = ("compact", "smaller")


@dataclass(frozen=True)
class Recipe:
    arch: str = field(default="compact", metadata={"help": "a new model's encoder; smaller is SmallER's BiLSTM"})
    seed: int = field(default=0, metadata={"help": "the same seed and data give the same model"})
    filters: int = field(default=384, metadata={"help": "width of a new compact encoder; each costs 269 bytes"})
    encoder_rounds: int = field(default=260, metadata={"help": "rounds of training for the encoder"})
    costs_rounds: int = field(default=40, metadata={"help": "rounds of training for the edit costs"})
    rate: float = field(default=0.015, metadata={"help": "the learning rate at the start"})
    round_pairs: int = field(default=65_536, metadata={"help": "pairs in a round; edit costs take an eighth"})
    heard_share: float = field(
        default=0.02, metadata={"help": "fraction of real recogniser errors in the encoder's pairs"}
    )
    costs_heard_share: float = field(default=0.5, metadata={"help": "the same for the edit costs"})
    meaning: bool = field(
        default=True, metadata={"help": "include in a new model the synonyms, nicknames and pronunciations"}
    )

    def __post_init__(self) -> None:
        if self.arch not in ARCHITECTURES:
            raise BynameError(f"arch must be {' or '.join(ARCHITECTURES)}, got {self.arch!r}")
        if self.filters % FILTER_STEP or not 0 < self.filters <= MAX_FILTERS:
            raise BynameError(f"filters must be a multiple of {FILTER_STEP}, up to {MAX_FILTERS}, got {self.filters}")
        if self.round_pairs < 256:
            raise BynameError(f"round_pairs must be at least 256, got {self.round_pairs}")
        for setting in fields(self):
            if setting.type is not str and not 0 <= getattr(self, setting.name) < math.inf:
                raise BynameError(f"{setting.name} must be finite and at least 0, got {getattr(self, setting.name)}")
        for name in ("heard_share", "costs_heard_share"):
            if getattr(self, name) > 0.9:
                raise BynameError(f"{name} must be at most 0.9, got {getattr(self, name)}")


BILSTM_RECIPE = Recipe(arch="smaller", encoder_rounds=48)
FINE_TUNING_RECIPE = Recipe(
    encoder_rounds=12, costs_rounds=12, rate=0.003, round_pairs=16_384, heard_share=0.1, costs_heard_share=0.3
)
