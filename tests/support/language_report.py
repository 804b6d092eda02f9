"""Builds a catalog with whichever language data is on the import path, and reports how both backends use it.

Usage: python -m support.language_report CATALOG OUTPUT_DIRECTORY, with a JSON list of texts on standard input.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import byname
from byname.core.resolver import PrefixQuery, Query
from byname.core.resources import find_model
from byname.harness.verification import compare_answers
from byname.model.model_file import load_model, serialize_model
from byname.text.lexicon import compile_lexicon
from byname.text.normalize import normalize_text
from byname.text.verbalize import verbalize_key


def create_report(catalog_path, output_directory, texts):
    """Return the key, spoken form, exact match and completions of each text, and the stages at which C differs."""
    model = load_model(find_model("small"))
    model = replace(model, tables=replace(model.tables, lexicon=compile_lexicon()))
    model_path = output_directory.with_suffix(".npz")
    model_path.write_bytes(serialize_model(model))
    byname.build(catalog_path, output_directory, model=model_path)
    reference, report = byname.load(output_directory), {}
    with byname.load(output_directory, "host") as device:
        for text in texts:
            key, answer = normalize_text(model.tables, text), device.resolve(text)
            differences = (compare_answers(reference, device, query) for query in (Query(text), PrefixQuery(text)))
            report[text] = {
                "key": key,
                "spoken_form": verbalize_key(model.tables.lexicon, key).strip(),
                "match": answer.candidates[0].name if answer.status == byname.Status.MATCH else None,
                "completions": [candidate.name for candidate in device.complete(text).candidates],
                "different_stages": [difference.stage for difference in differences if difference],
            }
    return report


if __name__ == "__main__":
    json.dump(create_report(Path(sys.argv[1]), Path(sys.argv[2]), json.load(sys.stdin)), sys.stdout)
