"""Formats answers and error messages for the terminal."""

import os
import sys

from ..core.errors import BynameError
from ..core.escaping import escape_control_characters
from ..core.results import Answer, Candidate, ExplainedAnswer, StageExplanation, Status

_COLOURS = {Status.MATCH: 32, Status.AMBIGUOUS: 33, Status.NO_MATCH: 31, Status.TOO_LONG: 31}


def _format_status(status: Status) -> str:
    use_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    return f"\x1b[1;{_COLOURS[status]}m{status.value}\x1b[0m" if use_colour else status.value


def format_entry(candidate: Candidate) -> str:
    qualifier = f" ({candidate.qualifier})" if candidate.qualifier else ""
    return f"{candidate.name}{qualifier}  [{candidate.catalog} {candidate.id}]"


def _get_cost_unit(answer: Answer) -> str:
    return "cycles" if answer.instructions is None else "instructions"


def _format_count(count: int | None, unit: str) -> str:
    return "" if count is None else f"  ({count:,} {unit})"


def format_cost(answer: Answer) -> str:
    return _format_count(getattr(answer, _get_cost_unit(answer)), _get_cost_unit(answer))


def _format_stage(explanation: StageExplanation, unit: str) -> list[str]:
    first, *rest = explanation.lines
    return [
        f"  {explanation.stage:<10} {first}{_format_count(explanation.cost, unit)}",
        *(f"{'':<14} {line}" for line in rest),
    ]


def _format_candidate(candidate: Candidate) -> str:
    probability = "" if candidate.probability is None else f"  {candidate.probability:.1%}"
    return f"  {candidate.score:>6}  {format_entry(candidate)}{probability}"


def format_answer(answer: Answer) -> str:
    lines = [_format_candidate(candidate) for candidate in answer.candidates]
    if isinstance(answer, ExplainedAnswer):
        lines += [
            "",
            *(line for explanation in answer.stages for line in _format_stage(explanation, _get_cost_unit(answer))),
            "",
        ]
    return "\n".join(
        [
            f'"{escape_control_characters(answer.mention)}": {_format_status(answer.status)}{format_cost(answer)}',
            *map(escape_control_characters, lines),
        ]
    )


def print_error(error: BynameError) -> None:
    print("byname:", "\n".join(map(escape_control_characters, str(error).split("\n"))), file=sys.stderr)
