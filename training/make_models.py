"""The recipe for the bundled models.

    python training/make_models.py DATA [default] [small] --pairs TRANSCRIPTS...

DATA is the training directory, and TRANSCRIPTS are outputs of `transcribe_names.py` for its names. A new encoder
invalidates users' catalog images, so by default only the edit costs and the confidence model are trained.
"""

import argparse
from pathlib import Path

import torch

import byname
from byname.core.resources import find_model

NEW_ENCODER_RECIPES = {
    "default": byname.Recipe(),
    "small": byname.Recipe(filters=64, encoder_rounds=120, meaning=False),
}
KEPT_ENCODER_RECIPE = byname.Recipe(encoder_rounds=0, costs_rounds=20, rate=0.008, costs_heard_share=0.6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", default=list(NEW_ENCODER_RECIPES))
    parser.add_argument("--pairs", nargs="+", type=Path, default=[], metavar="TRANSCRIPTS")
    parser.add_argument("--new-encoder", action="store_true", help="train from scratch, in an hour or more")
    options = parser.parse_args()
    if unknown := set(options.models) - set(NEW_ENCODER_RECIPES):
        parser.error(f"there is no recipe for {min(unknown)!r}. Choose from {', '.join(NEW_ENCODER_RECIPES)}.")
    torch.set_num_threads(1)  # the order of floating-point sums, and so the model, depends on it
    for model in options.models:
        recipe, base = (NEW_ENCODER_RECIPES[model], None) if options.new_encoder else (KEPT_ENCODER_RECIPE, model)
        byname.train_model(options.data, find_model(model), recipe, pairs=options.pairs, base=base)


if __name__ == "__main__":
    main()
