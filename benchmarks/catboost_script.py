"""What `bc-lab fit FILE` replaces: read, split, train, score and save. It draws nothing."""

import sys

import pandas as pd
from catboost import CatBoostClassifier

table = pd.read_csv(sys.argv[1])
test = table.sample(frac=0.25, random_state=0)
train = table.drop(test.index)
model = CatBoostClassifier(verbose=False, allow_writing_files=False)
model.fit(train.drop(columns="y"), train.y)
print(model.score(test.drop(columns="y"), test.y))
model.save_model("model.cbm")
