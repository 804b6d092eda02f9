"""Describes the output of each stage of a query, from the reference's trace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from ..core.limits import INDEX_BITS, INDEX_MASK, NAT
from ..core.resolver import EntryInfo, Query, Resolver
from ..core.results import Answer, ExplainedAnswer, Stage, StageExplanation, Trace, TraceStep
from ..model.encode import compute_sign_codes
from ..output.directory import open_build_directory
from ..output.saved_changes import load_current_image
from ..reference.resolver import Reference
from ..reference.score import top_k
from ..text import match_flags
from ..text.key_forms import Form
from .explain_decision import explain_decision

_MAX_HITS_SHOWN = 5  # of a shortlist
_FORMS = {
    Form.NO_BRACKETS: "without brackets",
    Form.TITLE: "without subtitle",
    Form.NO_FREQUENCY: "without frequency",
    Form.NUMERAL: "with a plain number",
    Form.CANONICAL: "in the thesaurus's words",
    Form.QUALIFIED: "with its qualifier",
    Form.INITIALISMS: "with its initialisms as letters",
}
_FLAGS = {
    match_flags.TOKEN_CONFLICT: "another number, letter, room or kind, or an opposite",
    match_flags.PHONETIC_MISMATCH: "sounds different",
    match_flags.COVERS_MENTION: "has every word of the mention",
    match_flags.EQUIVALENT: "and no other",
    match_flags.INFLECTED: "apart from a plural or possessive",
    match_flags.QUALIFIER_ONLY: "the mention has only its qualifier",
    match_flags.SPELLED: "compared with the spelled letters",
}


@dataclass
class _TraceFormatter:
    """Formats the trace of one query."""

    reference: Reference
    query: Query
    keys: int = 0  # so far: the mention's own, and then its rewordings
    top_k_list: Sequence[top_k.ScoredCandidate] = field(default_factory=list)

    def format_hits(self, shortlist: list[int], with_distance: bool) -> list[str]:
        image, lines = self.reference.image, []
        for hit in shortlist[:_MAX_HITS_SHOWN]:
            texts, form = image.sources[hit & INDEX_MASK]
            remarks = [_FORMS[Form(form)]] if form in _FORMS else []
            remarks += (
                [f"a synonym of {image.texts[image.get_text_entry(texts[0])]}"]
                if texts[0] != image.get_text_entry(texts[0])
                else []
            )
            remarks += [f"{len(texts):,} entries"] if texts[1:] else []
            distance = f"{hit >> INDEX_BITS:>5}  " if with_distance else ""
            lines.append(distance + image.texts[texts[0]] + (f" ({'; '.join(remarks)})" if remarks else ""))
        return lines + ([f"and {len(shortlist) - _MAX_HITS_SHOWN} more"] if shortlist[_MAX_HITS_SHOWN:] else [])

    def get_name(self, entry: int) -> str:
        texts = self.reference.image.texts
        return ", ".join(filter(None, (texts[entry], texts.get_qualifier(entry))))

    def format_candidate(self, candidate: top_k.ScoredCandidate) -> str:
        parts = {"sound": candidate.phonetic_score, "popularity": candidate.prior, "context": candidate.evidence}
        remarks = [f"{part} {value}" for part, value in parts.items() if value not in (0, candidate.score)]
        remarks += [meaning for flag, meaning in _FLAGS.items() if candidate.flags & flag]
        return f"{candidate.score:>5}  {self.get_name(candidate.entry)}" + (
            f" ({'; '.join(remarks)})" if remarks else ""
        )

    def format_step(self, step: TraceStep) -> list[str]:
        match step.stage:
            case Stage.NORMALIZE:
                self.keys += 1
                return [
                    f'key "{step.output}"'
                    if self.keys == 1 or self.query.hypotheses
                    else f'reworded as "{step.output}"'
                ]
            case Stage.LOOKUP:
                found = "keys that equal it, or nearly, or have it as a word:"
                return [found, *self.format_hits(step.output, False)] if step.output else ["no such key"]
            case Stage.ENCODE:
                spoken_form, embedding = step.output
                return [f'spoken as "{spoken_form.strip()}", code {compute_sign_codes(embedding).tobytes().hex()}']
            case Stage.SEARCH:
                return (
                    ["the nearest codes, by distance:", *self.format_hits(step.output, True)]
                    if step.output
                    else ["nothing"]
                )
            case Stage.RERANK:
                previous, self.top_k_list = self.top_k_list, step.output
                title = f"the best so far, by score ({NAT} is one nat):"
                return ["no change"] if step.output == previous else [title, *map(self.format_candidate, step.output)]
        return explain_decision(step.output, self.query, not self.keys, self.get_name)


class Explainer(Resolver):
    """Adds the reference's explanation to a resolver's answers. For a device, it includes the cost of each stage and
    flags differences."""

    def __init__(self, resolver: Resolver, reference: Reference) -> None:
        self.catalogs, self._resolver, self._reference = resolver.catalogs, resolver, reference

    def entries(self, catalog: str | None = None) -> Iterator[EntryInfo]:
        return self._resolver.entries(catalog)

    def run_query(self, query: Query, trace: Trace | None = None) -> Answer:
        steps: Trace = []
        self._reference.run_query(query, steps)
        formatter = _TraceFormatter(self._reference, query)
        device_trace: Trace = [] if trace is None else trace
        self._resolver.run_query(query, device_trace)
        stages = []
        for step, device_step in zip_longest(steps, device_trace[: len(steps)]):
            lines = formatter.format_step(step) + (
                ["DEVICE OUTPUT DIFFERS FROM THE REFERENCE"] if device_step and device_step != step else []
            )
            stages.append(
                StageExplanation(step.stage.name.lower(), tuple(lines), device_step.cost if device_step else None)
            )
        # Tracing costs a device time, so the answer is that of a plain call.
        return ExplainedAnswer(**vars(self._resolver.run_query(query)), stages=tuple(stages))


def create_explainer(resolver: Resolver, output_directory: Path) -> Resolver:
    """Wrap `resolver`, which runs the build in `output_directory`."""
    return Explainer(
        resolver,
        resolver
        if isinstance(resolver, Reference)
        else Reference(*load_current_image(open_build_directory(output_directory))),
    )
