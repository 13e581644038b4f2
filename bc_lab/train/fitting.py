"""From a dataset to a trained model of either kind."""

from functools import partial

from msgspec.structs import replace

from bc_lab.model.classifier import Classifier
from bc_lab.model.terms import Encoder
from bc_lab.prepare.curves import rich_encoder
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.encoding import plain_encoder, plain_terms
from bc_lab.train.ensemble import train_ensemble
from bc_lab.train.folds import assign_folds
from bc_lab.train.plain import train_plain
from bc_lab.train.settings import Progress, Settings
from bc_lab.train.trained import Trained, Validation
from bc_lab.wording import MODEL_NAMES


def learn_encoder(kind: str, data: Dataset, settings: Settings) -> Encoder:
    """Refuses what is too large, so call it before any training."""
    values, y = data.parts["train"].values, data.parts["train"].y
    terms = plain_terms(data.features, values, settings.degree)  # the limits are in these
    settings.check_size(len(terms))
    if kind == "network" and not settings.plain:
        return rich_encoder(data.features, values, y)
    return plain_encoder(data.features, values, settings.degree, settings.scale)


def train_model(
    kind: str,
    data: Dataset,
    encoder: Encoder,
    settings: Settings,
    progress: Progress,
    validate: bool = True,
) -> Trained:
    """Without `validate`, folds are run only if L2 has to be chosen."""
    rows, advance = data.parts["train"], partial(progress, f"Training the {MODEL_NAMES[kind]}")
    fold = None
    if validate or settings.l2 is None:
        fold = assign_folds(rows.y, rows.groups, settings.seed)
    validation: Validation | None
    if kind == "network" and not settings.plain and fold is not None:
        descent, validation = train_ensemble(rows, encoder, fold, settings, advance)
        fault = None
    else:
        X = encoder.matrix(rows.values)
        own = settings if kind == "network" else replace(settings, hidden=())
        descent, validation = train_plain(X, rows.y, fold, own, advance)
        fault = descent.members[0].fault(X)
    advance(1)
    classifier = Classifier(data.heading.names, data.label, encoder, descent.members)
    logits = {part: classifier.logits(rows.values) for part, rows in data.parts.items()}
    return Trained(kind, classifier, descent, validation, logits, fault)
