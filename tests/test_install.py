"""A wheel and a git URL each give a working earbench, far from the checkout."""

import os
import subprocess
import sys

import pytest
from booth import VirtualBooth, in_booth, logged, make_lab
from labs import RIG
from support import ROOT
from uv import find_uv_bin

pytestmark = in_booth


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """One for both sources, since compiling the dependencies takes most of the time."""
    folder = tmp_path_factory.mktemp("env")
    uv("venv", "--python", sys.executable, folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_init_the_demo_and_a_session(tmp_path, env, source):
    if source == "wheel":
        uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"earbench @ git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git checkout")
    uv("pip", "install", "--python", env, "--reinstall-package", "earbench", package)
    program, lab = [env / "bin" / "earbench"], tmp_path / "Hörlabor"
    headless = {name: value for name, value in os.environ.items() if name != "DISPLAY"}

    def run(*arguments, cwd):
        options = {"cwd": cwd, "env": headless, "check": True, "encoding": "utf-8"}
        return subprocess.run([*program, *arguments], stdout=subprocess.PIPE, **options).stdout

    run("init", lab, cwd=tmp_path)
    bundled = [*ROOT.glob("experiments/*"), *ROOT.glob("configs/*.yaml")]
    assert all((lab / path.relative_to(ROOT)).exists() for path in bundled)
    demo = run("demo", cwd=lab)
    assert "You cannot be the listener" in demo and "True → recovered" in demo
    assert (lab / "results" / "perceptual-anchors.demo" / "trials.wav").stat().st_size > 10**7
    with VirtualBooth(make_lab(lab)) as booth:
        session = booth.start("run", "short-anchors.yaml", "P01", *RIG, "--new", program=program)
        booth.answer("1")
        booth.press("Escape")
        session.finish()
    assert len(logged(lab / "results" / "short-anchors" / "P01.jsonl", "trial")) == 1
