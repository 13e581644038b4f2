"""From a dataset to a trained model of either kind."""

from functools import partial

from msgspec.structs import replace

from bc_lab.model.classifier import Classifier
from bc_lab.prepare.curves import rich_encoder
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.encoding import plain_encoder, plain_terms
from bc_lab.train.ensemble import train_ensemble
from bc_lab.train.folds import assign_folds
from bc_lab.train.plain import train_plain
from bc_lab.train.settings import Progress, Settings
from bc_lab.train.trained import Trained, Validation
from bc_lab.wording import MODEL_NAMES


def check_size(data: Dataset, settings: Settings) -> None:
    """Call it before any training."""
    settings.check_size(len(plain_terms(data.features, data.train.values, settings.degree)))


def train_model(
    kind: str, data: Dataset, settings: Settings, progress: Progress, validate: bool = True
) -> Trained:
    """Without `validate`, folds are run only if L2 has to be chosen."""
    rows, advance = data.train, partial(progress, f"Training the {MODEL_NAMES[kind]}")
    fold = assign_folds(rows, settings.seed) if validate or settings.l2 is None else None
    validation: Validation | None
    if kind == "network" and not settings.plain and fold is not None:
        encoder = rich_encoder(data.features, rows.values)
        descent, validation = train_ensemble(rows, encoder, fold, settings, advance)
        fault = None
    else:
        encoder = plain_encoder(data.features, rows.values, settings.degree, settings.scale)
        X = encoder.matrix(rows.values)
        own = settings if kind == "network" else replace(settings, hidden=())
        descent, validation = train_plain(X, rows.y, fold, own, advance)
        fault = descent.members[0].fault(X)
    advance(1)
    classifier = Classifier(data.sample.heading.names, data.label, encoder, descent.members)
    logits = {part: classifier.logits(rows.values) for part, rows in data.parts.items()}
    return Trained(kind, data, classifier, descent, validation, logits, fault)
