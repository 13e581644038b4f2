"""report.html in a real browser, and results in a real notebook kernel."""

import json
import os
import re
import shutil
import subprocess
from itertools import groupby
from pathlib import Path

import pandas as pd
import pytest
from helpers import QUICK, RNG, ROOT, draw_labels, fit
from jupyter_client.manager import start_new_kernel

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "<script>document.title='run'</script><img src=x>"
# The page sits in a frame as wide as a phone, and this reports on it.
PROBE = """<iframe src="out/report.html" width="360" style="border: 0" onload="
// Type of 12 points is 18 pixels high in a panel, and so at least 10 here.
const page = this.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
document.body.textContent = JSON.stringify({
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  images: all('img').length >= 15 && all('img').every((image) => image.src.startsWith('data:')
    && image.width > 0.55 * image.naturalWidth && image.naturalWidth > 0),
  active: all('script, link, iframe, a, object').length,
  order: all('.warning, .verdict, h2').map((each) => each.className || each.textContent),
  literal: page.body.innerText.includes('<img src=x>'),
})"></iframe>"""


def table(rows, features, offset):
    rng = RNG(0)
    frame = pd.DataFrame(rng.normal(size=(rows, features))).add_prefix("a_long_name_" * 5)
    y = draw_labels(offset + 2 * frame.iloc[:, 0], rng)
    return frame.assign(**{MARKUP: y + rng.random(rows) / 2}, y=y)


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
@pytest.mark.parametrize(
    "shape", [(200, 1, 0), (1500, 80, 0), (3000, 3, -5)], ids=["narrow", "wide", "rare"]
)
def test_the_page_fits_a_phone_and_keeps_text_as_text(shape, tmp_path):
    fit(table(*shape), output="out", **QUICK)
    Path("probe.html").write_text(PROBE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += f" disable-component-update disable-sync user-data-dir={tmp_path / 'profile'}"
    flags += " allow-file-access-from-files dump-dom"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [
        CHROMIUM,
        *(f"--{flag}" for flag in flags.split()),
        (tmp_path / "probe.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    found = json.loads(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1])
    assert [name for name, _ in groupby(found.pop("order"))][:3] == ["warning", "verdict", "Scores"]
    assert found == {"overflow": 0, "images": True, "active": 0, "literal": True}


def test_a_notebook_shows_the_page_and_the_pictures():
    manager, client = start_new_kernel(env=os.environ | {"PYTHONPATH": str(ROOT)})

    def shown(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        return [message["content"]["data"] for message in messages if "data" in message["content"]]

    try:
        [page] = shown("import bc_lab, bc_utils; fit = bc_lab.fit('xor', l2=1, epochs=300); fit")
        assert "Use the network" in page["text/html"] and page["text/html"].count("<img") == 16
        for code in (
            "fit.figure('effects')",
            "table = bc_lab.sweep('xor', 'l2', [1, 9], epochs=50)",
            "bc_utils.plot_data(*bc_utils.generate_linear_data(9), 'plot')",
        ):
            [picture] = shown(code)
            assert picture["image/png"].startswith("iVBOR")  # how every PNG starts, in base64
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
