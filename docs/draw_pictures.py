"""Redraw docs/pictures/ from the commands that the pages print.

A picture called LESSON-FILE is the FILE written by the last bc-lab command above it.
For report.png that is the top of report.html, as Chromium shows it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def photograph(page: Path) -> None:
    flags = [
        "headless",
        "disable-background-networking",
        "disable-component-update",
        "no-first-run",
    ]
    flags += ["hide-scrollbars", "window-size=1000,1400", f"screenshot={page.with_suffix('.png')}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    command = ["chromium", *(f"--{flag}" for flag in flags), page.as_uri()]
    subprocess.run(command, check=True, capture_output=True)


for page in [Path("README.md"), *Path("docs").glob("*.md")]:
    text = page.read_text(encoding="utf-8")
    for picture in re.finditer(r"pictures/(\w+-([\w.]+))\)", text):
        options = shlex.split(
            re.findall(r"^bc-lab (.+)", text[: picture.start()], re.MULTILINE)[-1]
        )
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [sys.executable, "-m", "bc_lab", *options, "--output", folder], check=True
            )
            if picture[2] == "report.png":
                photograph(Path(folder, "report.html"))
            shutil.copy(Path(folder, picture[2]), Path("docs/pictures", picture[1]))
