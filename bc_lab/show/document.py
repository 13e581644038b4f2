"""Results → what results.json holds, with each finding as its sentence."""

import json
from typing import Any

from bc_lab.evaluate.results import Results
from bc_lab.model.storage import json_bytes
from bc_lab.show import columns, findings, odds


def as_document(results: Results) -> dict[str, Any]:
    document = json.loads(json_bytes(results))
    for kind, model in document["models"].items():
        model["warnings"] = findings.model_warnings(results, kind)
    for column, read in zip(document["columns"], results.columns, strict=True):
        column["option"] = columns.option_for(read)
    decided = columns.decisions(results.columns) + columns.on_dependence(results.split)
    return document | {
        "notes": results.notes + decided,
        "warnings": findings.warnings(results),
        "verdict": findings.verdict(results),
        "odds_ratios_note": odds.on_the_fit(results),
    }
