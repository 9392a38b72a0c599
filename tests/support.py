"""What tests share: the repository's folders, reference data and the command line."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EARBENCH = [sys.executable, "-m", "earbench"]


def shared(relative):
    """A file of the reference material beside the checkout, which may not be redistributed."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"the reference file ../shared/{relative} is absent")
    return path


def earbench(*arguments, cwd=None, ok=True, **options):
    """Run the command as a user does. `ok=False` expects one clear message and a failure."""
    result = subprocess.run(
        [*EARBENCH, *map(str, arguments)], cwd=cwd, capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert (result.returncode == 0) == ok, result.stdout + result.stderr
    return result
