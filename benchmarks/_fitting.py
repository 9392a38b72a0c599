"""What the benchmarks of the fit share. They need Linux or macOS."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests"))  # For `memory_studies`.
PEER_HOME = Path(os.environ.get("EARBENCH_PEER", Path.home() / ".cache" / "earbench-peer"))


def authors_trials():
    path = HERE.parents[1] / "shared" / "data" / "anchors" / "trials.csv"
    if not path.exists():
        sys.exit(f"Save data.csv of github.com/sammosummo/PerceptualAnchorsPublic as {path}.")
    return path


def figure(name, value, target="", met=True):
    verdict = f"(target {target}) {'ok' if met else 'MISSED'}" if target else ""
    print(f"{name:62} {value:>12}  {verdict}", flush=True)


def timed(command):
    """The JSON that a process prints, with its `seconds` and its peak `megabytes`."""
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as process:
        result = json.loads(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    result["seconds"] = time.perf_counter() - began
    result["megabytes"] = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    worst = result["diagnostics"]
    result["ess"] = min(worst["ess_bulk"], worst["ess_tail"])
    result["sampling_seconds"] = worst["sampling_seconds"]
    return result


def earbench_fit(trials, seed=0, experiment="perceptual-anchors"):
    options = ["--data", trials, "--seed", seed, "--json"]
    return timed([sys.executable, "-m", "earbench", "fit", experiment, *options])


def converged_peer_fit(trials, *options, attempts=8):
    """The first run in which nutpie's R-hat is below 1.01, or None."""
    for _ in range(attempts):
        result = timed([_peer_python(), HERE / "peer_fit.py", trials, *options])
        if result["diagnostics"]["rhat"] < 1.01:
            return result
        print(f"  nutpie's R-hat was {result['diagnostics']['rhat']:.3f}; that run does not count")
    return None


def saved(trials):
    """A frame as a CSV file, which lasts as long as the returned object."""
    file = tempfile.NamedTemporaryFile(suffix=".csv")  # noqa: SIM115
    trials.to_csv(file.name, index=False)
    return file


def _peer_python():
    python = PEER_HOME / "bin" / "python"
    if not (PEER_HOME / "bin" / "numba").exists():
        uv = [sys.executable, "-m", "uv"]
        subprocess.run([*uv, "venv", "--allow-existing", "--python", "3.12", PEER_HOME], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", python]
        subprocess.run([*uv, *install, "pymc", "nutpie", "numba>=0.64"], check=True)
    return python
