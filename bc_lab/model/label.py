"""The column to predict, and its two classes."""

import numpy as np
import pandas as pd
from msgspec import Struct


class Label(Struct, frozen=True):
    name: str
    classes: tuple[str, str]  # class 0, class 1

    def typed(self, y: np.ndarray) -> np.ndarray:
        """Classes named 0 and 1, or False and True, come back as numbers or booleans."""
        classes = names = np.array(self.classes, object)
        for typed in (names == "True", pd.to_numeric(names, "coerce")):
            if list(map(str, typed)) == list(names):
                classes = typed
        return classes[y.astype(int)]
