"""Imported first by binary_classification.py, whose other imports run before `command.run` can.

When that file is the program, Ctrl-C during them gives one line. As a library, nothing changes.
"""

import os
import signal
import sys
from pathlib import Path


def stop(*_: object) -> None:
    os.write(2, b"interrupted\n")
    os._exit(130)


if Path(sys.argv[0]).stem.replace("-", "_") == "binary_classification":
    signal.signal(signal.SIGINT, stop)
