"""Train or fine-tune a model (needs the train extra); run it again to resume."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from ... import api
from ...core.escaping import escape_control_characters
from ...train.recipe import ARCHITECTURES, BILSTM_RECIPE, FINE_TUNING_RECIPE, Recipe

if TYPE_CHECKING:
    from ...train.adaptation import Adaptation


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="?", help="a directory with names/*.tsv and pairs/*.tsv")
    parser.add_argument("-o", "--output", metavar="FILE", default="model.npz", help="default: %(default)s")
    parser.add_argument(
        "--catalog", metavar="FILE", action="append", default=[], help="a catalog file of additional names"
    )
    parser.add_argument(
        "--pairs", metavar="FILE", action="append", default=[], help="a table of mention and name, or one for eval"
    )
    parser.add_argument("--base", metavar="MODEL", help="the model to fine-tune (without DATA: the default model)")
    for setting in fields(Recipe):
        flag, summary = f"--{setting.name.replace('_', '-')}", setting.metadata["help"]
        if isinstance(setting.default, bool):
            parser.add_argument(flag, action=BooleanOptionalAction, help=summary)
        elif isinstance(setting.default, str):
            parser.add_argument(flag, choices=ARCHITECTURES, help=f"{summary} (default: {setting.default})")
        else:
            others = (
                (getattr(BILSTM_RECIPE, setting.name), "for smaller"),
                (getattr(FINE_TUNING_RECIPE, setting.name), "in fine-tuning"),
            )
            defaults = "; ".join(
                [f"{setting.default}", *(f"{value} {when}" for value, when in others if value != setting.default)]
            )
            parser.add_argument(flag, metavar="N", type=type(setting.default), help=f"{summary} (default: {defaults})")


def format_adaptation(adaptation: Adaptation) -> str:
    lines = [
        f"On {len(adaptation.evaluations['base'].outcomes):,} held-out mentions:",
        " " * 14
        + "".join(
            f"{title:>16}" for title in ("recall@1", "right matches", "wrong matches", "absent matches", "log loss")
        ),
    ]
    for name, evaluation in adaptation.evaluations.items():
        absent_matches = adaptation.absent_evaluations[name].absent_matches
        ratios = evaluation.recall_at_1, evaluation.right_matches, evaluation.wrong_matches, absent_matches
        cells = "".join(f"{'n/a' if ratio.percent is None else f'{ratio.percent:.1f}%':>16}" for ratio in ratios)
        lines.append(f"{name:<14}{cells}{adaptation.losses[name]:>16.3f}")
    is_kept = adaptation.chosen == "base"
    lines.append(
        "Kept the base model: no other is clearly better." if is_kept else f"Chose the {adaptation.chosen} model."
    )
    return "\n".join(lines)


def run_command(options: Namespace) -> int:
    base = options.base or (None if options.data else "default")
    settings = {
        setting.name: value for setting in fields(Recipe) if (value := getattr(options, setting.name)) is not None
    }
    recipe = replace(
        FINE_TUNING_RECIPE if base else BILSTM_RECIPE if options.arch == BILSTM_RECIPE.arch else Recipe(), **settings
    )
    adaptation = api.train_model(
        options.data, options.output, recipe, catalogs=options.catalog, pairs=options.pairs, base=base
    )
    if adaptation:
        print(format_adaptation(adaptation))
    print(
        escape_control_characters(f"Wrote {options.output}. Use it with: byname build CATALOG --model {options.output}")
    )
    return 0
