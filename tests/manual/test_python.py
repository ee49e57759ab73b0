"""The manual's Python is type-checked against the package, with what context.pyi declares."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from pages import blocks


def test_types(tmp_path):
    mypy = Path(os.environ["MYPY"])
    if not mypy.exists() and not os.environ.get("AXLE_REQUIRE_DRIVERS"):
        pytest.skip(f"there is no {mypy}; ./dev test --all installs it")

    shutil.copy(Path(__file__).with_name("context.pyi"), tmp_path)
    for place, code in blocks("python").items():
        path = tmp_path / (re.sub(r"\W", "_", place) + ".py")
        path.write_text("from context import *\n" + code)
    options = ["--ignore-missing-imports", "--follow-imports=silent", "--check-untyped-defs"]
    result = subprocess.run(
        [mypy, *options, "--no-site-packages", "--cache-dir=/dev/null", "."],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        pytest.fail(result.stdout + result.stderr, pytrace=False)
