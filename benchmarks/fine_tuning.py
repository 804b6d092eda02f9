"""What `byname train --pairs` gains on a user's labelled mentions. The adapted model is discarded."""

from collections.abc import Iterator

import byname
from accuracy import compute_match_rates, get_percentage
from workspace import Row, Workspace

SUITE = "earnings_organisations"


def measure_fine_tuning(workspace: Workspace) -> Iterator[Row]:
    adaptation = byname.train_model(
        None,
        workspace.create_directory() / "adapted.npz",
        catalogs=[workspace.get_catalog_path(SUITE)],
        pairs=[workspace.get_queries_path(SUITE)],
        base="default",
    )
    assert adaptation
    for name, evaluation in adaptation.evaluations.items():
        cells = {
            "Recall@1": get_percentage(evaluation.recall_at_1),
            "Right / wrong matches": compute_match_rates(evaluation),
            "Absent names matched": get_percentage(adaptation.absent_evaluations[name].absent_matches),
            "Log loss": adaptation.losses[name],
        }
        yield "tuning", name + " (chosen)" * (name == adaptation.chosen), cells
