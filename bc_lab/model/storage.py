"""The saved model's file, which docs/formats.md describes."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from bc_core.errors import InputError
from bc_core.model import ACTIVATIONS
from bc_lab.model.features import Category, Feature, Finite, Number
from bc_lab.model.label import COMPARISONS, Label
from bc_lab.model.migration import from_format_1, from_format_2
from bc_lab.model.scores import HeldOutScores
from bc_lab.model.terms import Term

FORMAT_VERSION = 3
MOST_MODEL_BYTES = 500_000_000
DAMAGE = ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError

Kind = TypeVar("Kind", bound=Struct)


class Layer(Struct):
    W: list[list[Finite]]  # inputs × outputs
    b: list[Finite]


class Plan(Struct, frozen=True):
    """Which rows were taken to be alike."""

    subjects: list[str]
    time: str | None
    copies: bool


class Record(Struct, frozen=True):
    """What `check` compares new rows with."""

    rows: Annotated[int, Meta(ge=1)]  # of training
    rate: Annotated[float, Meta(gt=0, lt=1)]  # of class 1 there
    plan: Plan
    count: str | None
    importance: dict[str, Finite]
    test: HeldOutScores | None  # or without test rows, the out-of-fold scores


class Saved(Struct):
    """The types say what each value may be, and `check` how the values must fit together."""

    format_version: int
    columns: list[str]
    label: Label
    threshold: Annotated[float, Meta(ge=0, le=1)]
    features: list[Any]  # each a Feature, which msgspec cannot tell apart
    terms: Annotated[list[Any], Meta(min_length=1)]  # each a Term
    activation: str
    members: Annotated[list[list[Layer]], Meta(min_length=1)]
    record: Record | None

    def check(self) -> None:
        require(self.activation in ACTIVATIONS and len(set(self.label.classes)) == 2, "names")
        require(not self.label.cut or self.label.cut[0] in COMPARISONS, "label")
        "".join(self.label.classes).encode()  # JSON can hold halves of characters
        require(all(term.fits(self.features) for term in self.terms), "term")
        sizes = [len(self.terms), *(len(layer.b) for layer in self.members[0])]
        for layers in self.members:
            shapes = [(*np.shape(layer.W), len(layer.b)) for layer in layers]
            require(layers and sizes[-1] == 1, "last layer")
            require(shapes == list(zip(sizes, sizes[1:], sizes[1:], strict=False)), "layer")


def json_bytes(content: Any) -> bytes:
    plain = msgspec.to_builtins(content, enc_hook=lambda value: value.tolist())
    text = json.dumps(plain, indent=1, ensure_ascii=False, allow_nan=False)
    return f"{text}\n".encode(errors="backslashreplace")


def read(path: str | Path) -> Saved:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MOST_MODEL_BYTES + 1)
        require(len(content) <= MOST_MODEL_BYTES, f"size, over {MOST_MODEL_BYTES // 10**6} MB")
        saved = json.loads(content, parse_constant=partial(require, False))
        version = saved["format_version"]
        require(version >= 1 and version % 1 == 0, "format_version")
        if version <= FORMAT_VERSION:
            for migrate in (from_format_1, from_format_2)[int(version) - 1 :]:
                saved = migrate(saved)
            return parse(saved)
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}. Name a logistic.json or network.json"
        ) from None
    except (msgspec.ValidationError, *DAMAGE) as error:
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


def whole(kind: type[Kind], saved: dict[str, Any]) -> Kind:
    """From all of its fields: a lost one must not fall back on its default."""
    return msgspec.convert({name: saved[name] for name in kind.__struct_fields__}, kind)


def parse_feature(saved: dict[str, Any]) -> Feature:
    if "levels" not in saved:
        return whole(Number, saved)
    category = whole(Category, saved)
    require((category.fill or 0) < len(category.levels), f"feature {category.name}")
    return category


def parse(content: dict[str, Any]) -> Saved:
    saved = msgspec.convert(content, Saved)
    saved.label = whole(Label, content["label"])
    saved.features = list(map(parse_feature, saved.features))
    saved.terms = [whole(Term, term) for term in saved.terms]
    saved.check()
    return saved
