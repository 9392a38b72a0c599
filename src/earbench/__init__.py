"""Psychoacoustic experiments, from the calibrated sample to the posterior."""

import importlib
from typing import Any

from earbench.core.version import __version__ as __version__

# Public name -> its module. They load on first use, so that a command pays only for its own work.
_HOMES = {
    "EarbenchError": "earbench.core.errors",
    "compare": "earbench.analysis.comparison",
    "fit": "earbench.analysis.fitting",
    "load_experiment": "earbench.design",
    "render": "earbench.session.replay",
    "power": "earbench.simulation.power",
    "simulate": "earbench.simulation.study",
    "threshold": "earbench.analysis.psychometric_table",
    "status": "earbench.session.status",
    "trials": "earbench.analysis.trials",
    "write_report": "earbench.report.write",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "sdt":
        return importlib.import_module("earbench.sdt")
    if name not in _HOMES:
        raise AttributeError(f"module 'earbench' has no attribute '{name}'")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "sdt", "__version__"]
