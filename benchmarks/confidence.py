"""How safe a match is: match rates beside their goals, calibration, and the gain and cost of N-best lists."""

from collections.abc import Iterator
from statistics import mean

from accuracy import evaluate_suite, get_percentage, load_suite
from byname.analysis.evaluation import Evaluation, QueryOutcome
from byname.model.parameters import EXACT_SCORE
from workspace import DOMAINS, Row, Workspace, attach_goal, compute_median_instructions, open_device

LIST_LENGTH = 5
# By row: the suites, the number of hypotheses, and the goals for right, wrong and absent matches.
MATCH_GOALS = {
    "Eight domains": (DOMAINS, 1, (76, 1, 4)),
    "callers_nbest, first hypothesis": (("callers_nbest",), 1, (76, 1, 4)),
    "callers_nbest, five hypotheses": (("callers_nbest",), LIST_LENGTH, (81, 1.5, None)),
    "Earnings": (("earnings_people", "earnings_organisations"), 1, (76, 1, 4)),
}
RECALL_GOALS = {
    "eight domains": (DOMAINS, 1, 91),
    "earnings_people": (("earnings_people",), 1, 87),
    "earnings_organisations": (("earnings_organisations",), 1, 80),
    "callers_spelled": (("callers_spelled",), 1, 70),
    "callers_pl": (("callers_pl",), 1, 76),
    "callers_nbest, five hypotheses": (("callers_nbest",), LIST_LENGTH, 68),
    "callers_spelled, five hypotheses": (("callers_spelled",), LIST_LENGTH, 70),
}


def is_other_name(outcome: QueryOutcome) -> bool:
    """Return whether the mention is exactly the name of another entry than the labelled one."""
    exact = [(found.catalog, found.id) for found in outcome.answer.candidates if found.score > EXACT_SCORE // 2]
    return bool(exact) and outcome.query.entry not in exact


def evaluate_answerable(workspace: Workspace, suites: tuple[str, ...], hypothesis_count: int) -> Evaluation:
    """Return the outcomes of `suites`, except those whose first hypothesis no resolver could answer."""
    outcomes: list[QueryOutcome] = []
    for suite in suites:
        firsts, results = (
            evaluate_suite(workspace, suite, hypothesis_count=count).outcomes for count in (1, hypothesis_count)
        )
        outcomes += (result for first, result in zip(firsts, results, strict=True) if not is_other_name(first))
    return Evaluation(tuple(outcomes))


def measure_confidence(workspace: Workspace) -> Iterator[Row]:
    for label, (suites, count, (right, wrong, absent)) in MATCH_GOALS.items():
        evaluation = evaluate_answerable(workspace, suites, count)
        absent_percent = round(get_percentage(evaluation.absent_matches), 1)
        cells = {
            "Right matches": attach_goal(get_percentage(evaluation.right_matches), minimum=right),
            "Wrong matches": attach_goal(round(get_percentage(evaluation.wrong_matches), 2), maximum=wrong),
            "Absent names matched": attach_goal(absent_percent, maximum=absent) if absent else absent_percent,
            "Calibration error": attach_goal(round(evaluation.calibration_error, 1), maximum=4),
        }
        yield "matches", label, cells
        bins = enumerate(evaluation.reliability)
        yield (
            "reliability",
            label,
            {str(index): [percent, get_percentage(ratio), ratio.of] for index, (percent, ratio) in bins},
        )
    for label, (suites, count, goal) in RECALL_GOALS.items():
        recalls = (evaluate_suite(workspace, suite, hypothesis_count=count).recall_at_1 for suite in suites)
        yield "recall", "goals", {label: attach_goal(mean(map(get_percentage, recalls)), minimum=goal)}

    lists = [
        query.hypotheses
        for query in load_suite(workspace, "callers_nbest", hypothesis_count=LIST_LENGTH)[1]
        if query.counts_for_recall
    ]
    lists = [hypotheses for hypotheses in lists if len(hypotheses) == LIST_LENGTH] or lists
    with open_device(workspace.build_catalog("callers_nbest")) as device:
        one, five = (
            compute_median_instructions(device.resolve(item[:count]) for item in lists) for count in (1, LIST_LENGTH)
        )
    yield "cost", "M4", {"one": one, "five": five, "ratio": attach_goal(five / one, maximum=2.5)}
