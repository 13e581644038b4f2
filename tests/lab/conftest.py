import functools

import pytest

from bc_core import batch, engine

plan = batch.Layout.plan
every_loop = functools.cache(engine.CompiledLoop)


@pytest.fixture(scope="module", autouse=True)
def few_compilations():
    """Compiling takes longer than these small trainings. So keep every loop, and pad further.

    Padding changes no result but by rounding, which tests/test_train.py checks.
    """

    def padded(samples, parameters):
        return plan(400 * 2 ** ((samples - 1) // 400).bit_length(), parameters)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batch.Layout, "plan", padded)
        patch.setattr(engine, "compiled_loop", every_loop)
        yield
