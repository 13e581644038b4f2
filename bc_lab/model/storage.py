"""The saved model's file, which docs/formats.md describes."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from bc_core.errors import InputError
from bc_core.model import ACTIVATIONS, Model
from bc_lab.model.features import MEANINGS, Category, Feature, Number
from bc_lab.model.label import Label
from bc_lab.model.migration import from_format_1
from bc_lab.model.terms import KINDS, Encoder, Term
from bc_lab.read.numbers import NumberRule

FORMAT_VERSION = 2
MOST_BYTES = 500_000_000

Parts = tuple[list[str], Label, Encoder, list[Model], float]  # those of a Classifier


def json_bytes(content: dict[str, Any]) -> bytes:
    text = json.dumps(
        content, indent=1, ensure_ascii=False, allow_nan=False, default=np.generic.item
    )
    return f"{text}\n".encode(errors="backslashreplace")


def dump(
    columns: list[str], label: Label, encoder: Encoder, members: list[Model], threshold: float
) -> bytes:
    return json_bytes(
        {
            "format_version": FORMAT_VERSION,
            "columns": columns,
            "label": asdict(label),
            "threshold": threshold,
            "features": list(map(asdict, encoder.features)),
            "terms": list(map(asdict, encoder.terms)),
            "activation": members[0].activation,
            "members": [
                [{"W": W.tolist(), "b": b.tolist()} for W, b in m.weights] for m in members
            ],
        }
    )


def read(path: str | Path) -> Parts:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        require(len(content) <= MOST_BYTES, f"size, over {MOST_BYTES // 10**6} MB")
        saved = json.loads(content)
        version = saved["format_version"]
        require(version >= 1 and version % 1 == 0, "format_version")
        if version <= FORMAT_VERSION:
            return parse(from_format_1(saved) if version == 1 else saved)
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}. Name a logistic.json or network.json"
        ) from None
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is damaged or is no model ({reason}). "
            "Use a logistic.json or network.json that bc-lab fit wrote"
        ) from None
    raise InputError(
        f"{path} has model format {version}, and this release reads up to {FORMAT_VERSION}. "
        "Upgrade binary-classification"
    )


def require(condition: Any, part: str) -> None:
    if not condition:
        raise ValueError(f"bad {part}")


def are_texts(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def are_numbers(values: Any, *shape: int) -> bool:
    array = np.array(values)
    return array.shape == shape and array.dtype.kind in "if" and bool((np.abs(array) < 1e300).all())


def is_position(value: Any, among: list[Any]) -> bool:
    return type(value) is int and 0 <= value < len(among)


def build(kind: Any, saved: dict[str, Any]) -> Any:
    """A dataclass from all of its fields: a lost one must not fall back on its default."""
    return kind(**{field.name: saved[field.name] for field in fields(kind)})


def parse(saved: dict[str, Any]) -> Parts:
    name, classes = saved["label"]["name"], saved["label"]["classes"]
    require(
        are_texts([name]) and are_texts(classes) and len(set(classes)) == len(classes) == 2, "label"
    )
    "".join(classes).encode()  # JSON can hold halves of characters, which cannot be written
    require(are_texts(saved["columns"]), "columns")
    require(are_numbers(saved["threshold"]) and 0 <= saved["threshold"] <= 1, "threshold")
    require(saved["activation"] in ACTIVATIONS, "activation")
    features = list(map(parse_feature, saved["features"]))
    terms = [parse_term(term, features) for term in saved["terms"]]
    members = [Model(saved["activation"], parse_layers(m, len(terms))) for m in saved["members"]]
    shapes = {tuple(W.shape for W, _ in member.weights) for member in members}
    require(terms and len(shapes) == 1, "members")
    label = Label(name, tuple(classes))
    return saved["columns"], label, Encoder(features, terms), members, saved["threshold"]


def parse_feature(saved: dict[str, Any]) -> Feature:
    part = f"feature {saved['name']}"
    require(are_texts([saved["name"]]), part)
    if "levels" in saved:
        c = build(Category, saved)
        require(are_texts(c.levels) and c.levels and c.meaning in MEANINGS, part)
        require(c.fill is None or is_position(c.fill, c.levels), part)
        return c
    n = build(Number, saved | {"rule": build(NumberRule, saved["rule"])})
    require(are_texts(n.rule.units) and n.rule.units, part)
    require({n.rule.decimal, n.rule.thousands} <= {"", ".", ","}, part)
    require(are_numbers([n.fill, n.centre, n.scale], 3) and n.scale > 0, part)
    require(n.limits is None or are_numbers(n.limits, 2), part)
    return n


def parse_term(saved: dict[str, Any], features: list[Feature]) -> Term:
    require(all(isinstance(saved[key], list) for key in ("of", "x", "y")), "term")
    term = build(Term, saved | {key: tuple(saved[key]) for key in ("of", "x", "y")})
    require(
        term.kind in KINDS and term.of and all(is_position(j, features) for j in term.of), "term"
    )
    require(are_numbers([term.centre, term.scale], 2) and term.scale > 0, "term")
    own = [features[j] for j in term.of]
    if term.kind == "level":
        require(isinstance(own[0], Category) and is_position(term.level, own[0].levels), "term")
    else:
        require(all(isinstance(feature, Number) for feature in own) and term.level is None, "term")
    if term.kind == "curve":
        require(len(term.x) > 1 and are_numbers([term.x, term.y], 2, len(term.x)), "curve")
        require((np.diff(term.x) > 0).all(), "curve")
    else:
        require(not term.x and not term.y, "term")
    return term


def parse_layers(saved: list[dict[str, Any]], inputs: int) -> list[tuple[np.ndarray, np.ndarray]]:
    weights = []
    for layer in saved:
        outputs = len(layer["b"])
        require(
            are_numbers(layer["W"], inputs, outputs) and are_numbers(layer["b"], outputs), "layer"
        )
        weights.append((np.array(layer["W"], float), np.array(layer["b"], float)))
        inputs = outputs
    require(weights and inputs == 1, "last layer")
    return weights
