"""Measure recall, right matches and wrong matches."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ... import api
from ...core.escaping import escape_control_characters
from ..options.query import add_strictness_options
from . import add_directory_argument

if TYPE_CHECKING:
    from ...analysis.evaluation import Evaluation, QueryOutcome, Ratio


def add_arguments(parser: ArgumentParser) -> None:
    add_directory_argument(parser)
    parser.add_argument(
        "queries", metavar="QUERIES", help="a table with the columns mention, id and optionally kind and alternatives"
    )
    parser.add_argument("--failures", metavar="N", type=int, default=20, help="how many to list (default: %(default)s)")
    parser.add_argument("--no-peers", action="store_true", help="leave out RapidFuzz and TF-IDF, which are slower")
    add_strictness_options(parser)


def _get_measures(evaluation: Evaluation) -> dict[str, Ratio]:
    return {
        name: getattr(evaluation, name) for name in ("recall_at_1", "right_matches", "wrong_matches", "absent_matches")
    }


def evaluation_to_json(evaluation: Evaluation) -> dict[str, object]:
    def ratios_to_json(ratios_by_name: dict[str, Ratio]) -> dict[str, object]:
        return {name: {"percent": ratio.percent, **vars(ratio)} for name, ratio in ratios_by_name.items()}

    failures = [
        {**failure.answer.to_json(), "expected": failure.query.entry and failure.query.entry[1]}
        for failure in evaluation.failures
    ]
    return ratios_to_json(_get_measures(evaluation)) | {
        "peer_recall_at_1": ratios_to_json(evaluation.peers),
        "calibration_error": evaluation.calibration_error,
        "failures": failures,
    }


def _format_failure(failure: QueryOutcome) -> str:
    answer, expected = failure.answer, failure.query.name or "nothing in the catalog"
    first = answer.candidates[0].name if answer.candidates else "no candidate"
    return escape_control_characters(
        f'  "{answer.mention}": {answer.status.value}, {first}'
        + ("" if failure.is_top_correct else f"; expected {expected}")
    )


def format_evaluation(evaluation: Evaluation, max_failures: int) -> str:
    ratios = {name.replace("_at_", "@").replace("_", " "): ratio for name, ratio in _get_measures(evaluation).items()}
    ratios |= {f"{baseline} recall@1": ratio for baseline, ratio in evaluation.peers.items()}
    lines = [
        f"{name:<20}{'n/a' if ratio.percent is None else f'{ratio.percent:.1f}%':>6}  ({ratio.count:,} of {ratio.of:,})"
        for name, ratio in ratios.items()
    ]
    lines.append(f"{'calibration error':<20}{evaluation.calibration_error:>5.1f}%")
    if listed_failures := evaluation.failures[: max(max_failures, 0)]:
        lines += [
            f"\n{len(listed_failures)} of {len(evaluation.failures):,} failures, worst first:",
            *map(_format_failure, listed_failures),
        ]
    return "\n".join(lines)


def run_command(options: Namespace) -> int:
    result = api.evaluate(
        options.directory,
        options.queries,
        options.on,
        catalog=options.catalog,
        strictness=options.strictness,
        min_probability=options.min_probability,
        peers=not options.no_peers,
    )
    print(json.dumps(evaluation_to_json(result)) if options.json else format_evaluation(result, options.failures))
    return 0
