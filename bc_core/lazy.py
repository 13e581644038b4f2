"""`tf` is tensorflow.compat.v1, imported at its first use, because that takes seconds."""

import functools
import os
import threading
from typing import Any

from bc_core.command import native_output_muted

IMPORTING = threading.RLock()


@functools.cache
def load_tensorflow() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")  # no banners
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # or it reserves a GPU's memory
    with IMPORTING, native_output_muted():  # TensorFlow 2.21 has banners that no setting stops
        import tensorflow

    return tensorflow.compat.v1


class LazyTensorFlow:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # a tool that inspects modules is no reason to import it
            raise AttributeError(name)
        return getattr(load_tensorflow(), name)


tf: Any = LazyTensorFlow()
