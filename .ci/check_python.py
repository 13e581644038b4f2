"""Stop before pip does, and in plainer words, where TensorFlow has no wheel."""

import platform
import sys

WITHOUT_WHEELS = {("Darwin", "x86_64"): "Intel Macs", ("Windows", "ARM64"): "Windows on ARM"}

if machine := WITHOUT_WHEELS.get((platform.system(), platform.machine())):
    sys.exit(f"error: TensorFlow has no wheel for {machine}. Use another machine, or Colab")
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit(
        f"error: this is Python {platform.python_version()}, and 3.11 to 3.14 serve. "
        "Name one of them, as in: make run PYTHON=python3.12"
    )
