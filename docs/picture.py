"""Photographs the top of Fact 30's page for the README: python docs/picture.py REPORTS. It needs Chromium."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

if __name__ == "__main__":
    page = Path(sys.argv[1], "fact30.html").resolve(strict=True)
    flags = ["--headless", "--hide-scrollbars", "--disable-background-networking", "--window-size=1040,900"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    with TemporaryDirectory() as profile:
        flags += [f"--user-data-dir={profile}", f"--screenshot={Path(__file__).resolve().with_name('fact30.png')}"]
        subprocess.run(["chromium", *flags, page.as_uri()], check=True, capture_output=True)
