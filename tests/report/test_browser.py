"""The pages as a browser lays them out, from disk, at a phone's width."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--allow-file-access-from-files"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
# A headless window cannot be made this narrow, but a frame can.
PHONE = """<!DOCTYPE html>
<iframe src="index.html" width="340"></iframe><iframe src="lemma1.html" width="340"></iframe><pre></pre>
<script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    scrolling: [...page.querySelectorAll(".formula")].filter(box => box.scrollWidth > box.clientWidth).length,
    stacked: [...page.querySelectorAll("mfrac")].map(({children: [top, bottom]}) =>
      top.getBoundingClientRect().bottom <= bottom.getBoundingClientRect().top),
  })));
</script>"""


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")
def test_formulas_are_typeset_and_only_they_scroll(folder):
    (folder / "phone.html").write_text(PHONE)
    command = [
        CHROMIUM,
        *FLAGS,
        f"--user-data-dir={folder / 'profile'}",
        "--dump-dom",
        (folder / "phone.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=180).stdout
    index, page = json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dom)[1]))
    assert index["overflow"] == page["overflow"] == 0
    assert page["scrolling"] == 1
    assert page["stacked"]
    assert all(page["stacked"])
