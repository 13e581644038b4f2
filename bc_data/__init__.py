"""The article's points, as CSV files, and the costs that it published."""

# J_train and J_test, in the order of its results.txt.
PUBLISHED = {
    ("linear", "logistic"): (0.20938264, 0.24339212),
    ("linear", "network"): (0.19785614, 0.24523167),
    ("non_linear", "logistic"): (0.5892237, 0.5800235),
    ("non_linear", "network"): (0.004804577, 0.121413246),
}
