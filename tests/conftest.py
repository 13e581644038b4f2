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
