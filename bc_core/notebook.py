"""Pictures inline, when the caller is a notebook. IPython is used only if it is already running."""

import sys
from collections.abc import Callable


def is_running() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def show(make_png: Callable[[], bytes]) -> None:
    if is_running():
        display = sys.modules["IPython.display"]
        display.display(display.Image(make_png()))
