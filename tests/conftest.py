import gc
from pathlib import Path

import pytest
from hypothesis import settings

# The reproduction and its tests stand without the lab.
collect_ignore = [] if Path(__file__).parents[1].joinpath("bc_lab").exists() else ["lab"]

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Whatever a test writes under output/ stays out of the checkout."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """Or each full collection would walk all of TensorFlow and its graphs."""
    gc.freeze()
