"""The values that the lab's options may take, for the command and the functions alike."""

from bc_core.checks import Range

TEST_FRACTIONS = Range(float, 0, 0.95)
DEGREES = Range(int, 1, 20)
THRESHOLDS = Range(float, 0, 1)
NOISES = Range(float, 0, 10)
SEED_COUNTS = Range(int, 1, 100_000)
FORMATS = ("png", "svg", "pdf")
POINTS = ("fresh", "article")
NAMES = {"logistic": "logistic regression", "network": "network"}
SWEEPABLE = {
    "hidden": "hidden",
    "l2": "L2",
    "learning_rate": "learning rate",
    "degree": "degree",
    "activation": "activation",
}
