"""Renders report.html: one file, with no scripts and no external resources."""

from collections.abc import Sequence
from typing import Any

from ...catalog.entries import Catalog
from ...codegen.render import render_template
from ...core.escaping import escape_control_characters
from . import Analysis
from .confusions import PERTURBATIONS_PER_PAIR
from .estimate import compute_confidence_interval

HTML_REPORT = "report.html"


def render_html_report(report: dict[str, Any], catalogs: Sequence[Catalog], review: Analysis) -> bytes:
    """Return report.html for the contents of report.json in `report`."""
    return render_template(
        f"report/{HTML_REPORT}",
        report=report,
        catalogs=catalogs,
        review=review,
        perturbation_count=PERTURBATIONS_PER_PAIR,
        escape_controls=escape_control_characters,
        interval=compute_confidence_interval,
    )
