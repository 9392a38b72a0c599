"""From a density and some starting points to converged draws."""

import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earbench.inference import hmc
from earbench.inference.chains import CHAINS, Chains
from earbench.inference.density import Array, Density
from earbench.inference.diagnostics import Convergence, bfmi, convergence
from earbench.inference.modes import find_modes

TARGET_ESS = 2000
TARGET_RHAT = 1.01
MOST_DIVERGENT = 0.001  # As a share of the draws.

_DRAWS_PER_ESS = 4.5  # The first stretch is so long that it usually suffices.
_FEWEST_DRAWS = 150  # For each chain, as are the next two.
_FEWEST_MORE = 24
_MOST_DRAWS = 4000
_MOST_VALUES = 80_000_000  # Kept in memory.
_ATTEMPTS = 4


@dataclass(frozen=True)
class Diagnostics:
    """The worst values over all parameters. The seconds include mode search and warm-up."""

    ess_bulk: float
    ess_tail: float
    rhat: float
    divergences: int
    bfmi: float
    chains: int
    draws: int
    modes: int
    sampling_seconds: float


@dataclass(frozen=True)
class Posterior:
    """Draws shaped (chains, draws, parameters), and what is known of each draw."""

    draws: Array
    log_density: Array
    energy: Array
    divergent: NDArray[np.bool_]
    convergence: Convergence
    diagnostics: Diagnostics
    converged: bool
    approximation: hmc.Mixture

    @property
    def flat(self) -> Array:
        """All chains' draws, shaped (draws, parameters)."""
        return self.draws.reshape(-1, self.draws.shape[2])


@np.errstate(all="ignore")
def sample(
    density: Density, starts: Array, rng: np.random.Generator, *, ess: float = TARGET_ESS
) -> Posterior:
    """Draw until R-hat is below 1.01, bulk and tail ESS exceed `ess` and divergences are rare.

    `starts` has some 16 different rows, spread over wherever a mode might be. If the targets are
    not met within the sampler's limits, the result's `converged` is false.

    >>> rng = np.random.default_rng(0)
    >>> normal = lambda x: (-((x - 3) ** 2).sum(axis=1) / 2, 3 - x)
    >>> sample(normal, rng.normal(size=(16, 2)), rng).flat.mean(axis=0).round()
    array([3., 3.])
    """
    began = time.perf_counter()
    chains = Chains(density, find_modes(density, starts), rng)
    chains.warm_up()
    first = max(_FEWEST_DRAWS, min(int(_DRAWS_PER_ESS * ess / CHAINS), _MOST_DRAWS))
    most = max(first, min(_MOST_DRAWS, _MOST_VALUES // (CHAINS * starts.shape[1])))
    for attempt in range(1, _ATTEMPTS + 1):
        kept = chains.run(first)
        while True:
            draws = np.stack([transition.state.points for transition in kept], axis=1)
            divergent = np.stack([transition.divergent for transition in kept], axis=1)
            measured = convergence(draws)
            shortfall = _shortfall(measured, ess)
            smooth = divergent.mean() <= MOST_DIVERGENT
            # Where better tuning looks cheaper than more draws, these draws become warm-up.
            slow = len(kept) > first and len(kept) * shortfall > most * attempt
            if shortfall < 1 or len(kept) >= most or slow or not (smooth or attempt == _ATTEMPTS):
                break
            if len(kept) == first and shortfall > 1.5:
                chains.refine(kept)
                shortfall /= 1.3  # About what the better Gaussians gain.
            wanted = len(kept) * (min(1.1 * shortfall, 3) - 1)
            kept += chains.run(min(max(int(wanted), _FEWEST_MORE), most - len(kept)))
        converged = bool(shortfall < 1 and smooth)
        if converged or attempt == _ATTEMPTS:
            break
        chains.refine(kept[-first:])
        chains.take_more_care()
        chains.warm_up(windows=())

    energy = np.stack([transition.energy for transition in kept], axis=1)
    diagnostics = Diagnostics(
        ess_bulk=float(measured.ess_bulk.min()),
        ess_tail=float(measured.ess_tail.min()),
        rhat=float(measured.rhat.max()),
        divergences=int(divergent.sum()),
        bfmi=bfmi(energy),
        chains=CHAINS,
        draws=divergent.size,
        modes=len(chains.mixture.parts),
        sampling_seconds=time.perf_counter() - began,
    )
    log_density = np.stack([transition.state.log_density for transition in kept], axis=1)
    return Posterior(
        draws, log_density, energy, divergent, measured, diagnostics, converged, chains.mixture
    )


def _shortfall(measured: Convergence, ess: float) -> float:
    """About how many times its present length the run must be. Below 1, it is long enough."""
    ratios = [
        ess / measured.ess_bulk.min(),
        ess / measured.ess_tail.min(),
        (measured.rhat.max() - 1) / (TARGET_RHAT - 1),
    ]
    return float(np.nan_to_num(np.max(ratios), nan=np.inf))
