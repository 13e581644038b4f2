"""`tf` is tensorflow.compat.v1, imported at its first use, because that takes seconds."""

import functools
import os
import threading
from typing import Any

from bc_core.command import quiet_quick_import

IMPORTING = threading.RLock()


@functools.cache
def load_tensorflow() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")  # no banners
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # or it reserves a GPU's memory
    with IMPORTING, quiet_quick_import():
        import tensorflow

    return tensorflow.compat.v1


class LazyTensorFlow:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # a tool that inspects modules is no reason to import it
            raise AttributeError(name)
        return getattr(load_tensorflow(), name)


tf: Any = LazyTensorFlow()


def cpu_config() -> Any:
    """For a session. These models are too small for a GPU, or to gain from rewriting the graph."""
    config = tf.ConfigProto(device_count={"GPU": 0})
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return config
