"""Redraw docs/pictures/ from the commands that the pages print.

A picture called LESSON-FILE is the FILE written by the last bc-lab command above it.
"""

import re
import shlex
import shutil
import tempfile
from pathlib import Path

from bc_lab import cli

for page in [Path("README.md"), *Path("docs").glob("*.md")]:
    text = page.read_text(encoding="utf-8")
    for picture in re.finditer(r"pictures/(\w+-([\w.]+))\)", text):
        command = re.findall(r"^bc-lab (.+)", text[: picture.start()], re.MULTILINE)[-1]
        with tempfile.TemporaryDirectory() as folder:
            cli.main([*shlex.split(command), "--output", folder])
            shutil.copy(Path(folder, picture[2]), Path("docs/pictures", picture[1]))
