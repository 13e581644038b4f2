"""Results → what results.json holds, with each finding as its sentence."""

import json
from typing import Any

from bc_lab.evaluate.results import Results
from bc_lab.model.storage import json_bytes
from bc_lab.show import findings, odds


def as_document(results: Results) -> dict[str, Any]:
    document = json.loads(json_bytes(results))
    for kind, model in document["models"].items():
        model["warnings"] = findings.model_warnings(results, kind)
    return document | {
        "warnings": findings.warnings(results),
        "verdict": findings.verdict(results),
        "odds_ratios_note": odds.on_the_fit(results),
    }
