"""A fit of the memory-decay model, and every number that is reported about it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from earbench.analysis.memory_decay import predictions, wording
from earbench.analysis.memory_decay.contrasts import Contrast, build_contrasts
from earbench.analysis.memory_decay.predictions import natural_values, thinned
from earbench.analysis.memory_decay.reading import Trials
from earbench.design import Experiment
from earbench.inference.density import Array
from earbench.inference.diagnostics import hdi
from earbench.inference.evidence import Evidence
from earbench.inference.importance import power_sensitivity, power_shift
from earbench.inference.priors import NormalPriors
from earbench.inference.sampler import Diagnostics, Posterior
from earbench.models.memory_decay import LINKS, PARAMETERS, probability_second
from earbench.models.memory_effects import Effects
from earbench.models.memory_likelihood import Indexes

if TYPE_CHECKING:
    import xarray

SENSITIVE = 0.05  # The threshold that Kallioinen et al. (2024) give for their diagnostic.
_SUMMARY_DRAWS = 2000
_CURVE_DRAWS = 300


@dataclass(frozen=True, eq=False, repr=False)
class MemoryFit:
    """Each part is computed when it is first asked for. Conditions go by their labels.

    Values of the five parameters are those with every covariate at its centre.
    """

    experiment: Experiment
    origin: str
    trials: Trials
    _density: NormalPriors
    _starts: Array
    posterior: Posterior
    seed: int

    def __repr__(self) -> str:
        return "\n".join(self.summary())

    @property
    def effects(self) -> Effects:
        """The model's settings, listeners, conditions, and terms with their priors."""
        return self.trials.effects

    @property
    def converged(self) -> bool:
        return self.posterior.converged

    @property
    def diagnostics(self) -> Diagnostics:
        return self.posterior.diagnostics

    @cached_property
    def hypotheses(self) -> dict[str, Contrast]:
        """The contrasts and then the slopes, by name: "d", "d:wide-fixed", "b:f", "s:f^2"."""
        evidence = Evidence(self._density, self._starts, self.posterior, self.seed)
        return {each.name: each for each in build_contrasts(self.effects, self.posterior, evidence)}

    @property
    def contrasts(self) -> pd.DataFrame:
        """The paper's Table III, indexed by name. Slopes are in it too."""
        rows = {name: contrast.as_json() for name, contrast in self.hypotheses.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("contrast")

    @cached_property
    def listeners(self) -> pd.DataFrame:
        """The paper's Table II: listener, condition, then the link of each mean latent.

        Columns such as `d_low` and `d_high` bound the 95% HDI, which is taken on the latent scale.
        """
        table, (effects, weights) = self._grid
        draws = thinned(self._parameters, _SUMMARY_DRAWS)
        latent = np.einsum("cpt,dcpt->dcp", weights, draws[:, effects])
        mean = (self._parameters.mean(axis=0)[effects] * weights).sum(axis=2)
        ends = dict(zip(("", "_low", "_high"), (mean, *hdi(latent)), strict=True))
        return table.assign(
            **{
                name + suffix: LINKS[name](values[:, column])
                for suffix, values in ends.items()
                for column, name in enumerate(PARAMETERS)
            }
        )

    @property
    def group_means(self) -> pd.DataFrame:
        """The last row of Table II, indexed by condition: the average over listeners."""
        return self.listeners.groupby("condition", sort=False)[list(PARAMETERS)].mean()

    @property
    def spreads(self) -> pd.DataFrame:
        """Each learned SD on the latent scale: parameter, of, mean, hdi_low and hdi_high.

        `of` is "listener", or "interaction" for the SD of a contrast between listeners.
        """
        draws, learned = self._parameters[:, self.effects.count :], self.effects.learned
        low, high = hdi(draws)
        names = {"parameter": [t.parameter for t in learned], "of": [t.role for t in learned]}
        return pd.DataFrame(names).assign(mean=draws.mean(axis=0), hdi_low=low, hdi_high=high)

    @cached_property
    def checks(self) -> predictions.Checks:
        """Observed and predicted proportions with their bands, R² and predictive checks."""
        rng = np.random.default_rng([self.seed, 3])
        return predictions.predictive_checks(self.trials, self._parameters, rng)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Posterior mean psychometric functions: listener, condition, isi, delta and fitted."""
        deltas = np.linspace(self.trials.cells.delta.min(), self.trials.cells.delta.max(), 81)
        table, design = self._timed_grid
        values = natural_values(thinned(self._parameters, _CURVE_DRAWS), *design)
        soa = table.soa.to_numpy()[:, None]
        fitted = np.array([probability_second(at, soa, **values).mean(axis=1) for at in deltas])
        rows = table.loc[table.index.repeat(len(deltas)), ["listener", "condition", "isi"]]
        rows = rows.assign(delta=np.tile(deltas, len(table)), fitted=fitted.T.ravel())
        return rows.reset_index(drop=True)

    @cached_property
    def noise(self) -> pd.DataFrame:
        """The paper's Figure 3: posterior mean variances for each listener, condition and isi.

        `sensory` is s², `memory` is d·SOA, and `total` is 2s² + d·SOA.
        """
        table, design = self._timed_grid
        values = natural_values(thinned(self._parameters, _SUMMARY_DRAWS), *design)
        sensory, memory = (values["s"] ** 2).mean(axis=1), values["d"].mean(axis=1) * table.soa
        return table.assign(sensory=sensory, memory=memory, total=2 * sensory + memory)

    @cached_property
    def prior_shifts(self) -> dict[str, float]:
        """The `shift` of `sensitivity`, which is quick to compute alone."""
        log_prior = self._density.stated_log_prior(self._parameters)
        return {name: power_shift(each.draws, log_prior) for name, each in self.hypotheses.items()}

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """How far the priors drive each contrast, by power-scaling. Indexed by name.

        `prior` and `likelihood` are the diagnostic for each, `shift` is the mean's move in
        posterior SDs for a doubling of the priors' power, and `diagnosis` is a few words.
        """
        step = max(1, len(self._parameters) // 6000)
        parameters = self._parameters[::step]
        log_prior = self._density.stated_log_prior(parameters)
        log_likelihood = self._density.likelihood(parameters[:, : self.effects.count])[0]
        rows = []
        for contrast in self.hypotheses.values():
            prior = power_sensitivity(contrast.draws[::step], log_prior)
            likelihood = power_sensitivity(contrast.draws[::step], log_likelihood)
            diagnosis = "the data decide"
            if prior >= SENSITIVE:
                diagnosis = "both matter" if likelihood >= SENSITIVE else "the priors decide"
            rows.append((prior, likelihood, self.prior_shifts[contrast.name], diagnosis))
        index = pd.Index(list(self.hypotheses), name="contrast")
        return pd.DataFrame(rows, index, ["prior", "likelihood", "shift", "diagnosis"])

    @cached_property
    def loo(self) -> predictions.LeaveOneOut:
        return predictions.leave_one_trial_out(self.trials, self._parameters)

    @property
    def draws(self) -> pd.DataFrame:
        """All draws on the latent scale, indexed by chain and draw.

        Columns are named like `d_condition[roved]`, `d_listener[L0]` and `d_contrast`.
        """
        columns = {}
        for name, (values, axes) in self._variables().items():
            for place in np.ndindex(values.shape[2:]):
                labels = ",".join(own[i] for own, i in zip(axes.values(), place, strict=True))
                columns[f"{name}[{labels}]" if axes else name] = values[:, :, *place].ravel()
        shape = map(range, self.posterior.draws.shape[:2])
        return pd.DataFrame(columns, pd.MultiIndex.from_product([*shape], names=["chain", "draw"]))

    def to_arviz(self) -> "xarray.DataTree":
        """The groups `posterior` and `sample_stats`, in ArviZ's format."""
        import xarray

        posterior, ours = self.posterior, ("chain", "draw")
        steps = {name: np.arange(n) for name, n in zip(ours, posterior.energy.shape, strict=True)}
        variables = {
            name: xarray.DataArray(values, steps | axes, [*ours, *axes])
            for name, (values, axes) in self._variables().items()
        }
        stats = {
            "lp": (ours, posterior.log_density),
            "energy": (ours, posterior.energy),
            "diverging": (ours, posterior.divergent),
        }
        marks = {"origin": self.origin, "inference_library": "earbench"}
        return xarray.DataTree.from_dict(
            {
                "posterior": xarray.Dataset(variables, attrs=marks),
                "sample_stats": xarray.Dataset(stats, steps),
            }
        )

    def summary(self) -> list[str]:
        return wording.summary(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        return wording.tables(self)

    def as_json(self) -> dict[str, Any]:
        tested = self.hypotheses.items()
        return {
            "conditions": list(self.effects.conditions),
            "trials": len(self.trials.second),
            "contrasts": {name: each.as_json() for name, each in tested if each.between},
            "slopes": {name: each.as_json() for name, each in tested if not each.between},
            "spreads": self.spreads.to_dict("records"),
            "group_means": self.group_means.to_dict("index"),
            "listeners": self.listeners.to_dict("records"),
            "diagnostics": asdict(self.diagnostics),
            "notes": self.trials.notes,
        }

    @cached_property
    def _parameters(self) -> Array:
        """Draws of the effects and then the learned SDs."""
        return self._density.parameters(self.posterior.flat)

    def _variables(self) -> dict[str, tuple[Array, dict[str, list[str]]]]:
        """Each variable's draws, shaped (chains, draws, ...), and the labels of its own axes."""
        effects, shape = self.effects, self.posterior.energy.shape
        draws = self._parameters.reshape(*shape, -1)
        axes = {"listener": list(effects.listeners), "condition": list(effects.conditions)}
        variables: dict[str, tuple[Array, dict[str, list[str]]]] = {}
        for term in effects.terms:
            name, values = f"{term.parameter}_{term.role}", draws[..., term.indexes]
            if term.role == "interaction":
                by_listener = values.reshape(*shape, len(effects.listeners), -1)
                variables[name] = by_listener @ effects.contrast_basis.T, axes
            elif term.role != "slope":
                variables[name] = values, {term.role: axes[term.role]}
        for place, term in enumerate(effects.learned, start=effects.count):
            variables[f"{term.parameter}_{term.role}_sd"] = draws[..., place], {}
        for name, contrast in self.hypotheses.items():
            kind = "contrast" if contrast.between else "slope"
            # A slash would start a subgroup in ArviZ's format.
            own = f"{name[0]}_{kind}{name[1:]}".replace("/", "∕")
            variables[own] = contrast.draws.reshape(shape), {}
        return variables

    @cached_property
    def _grid(self) -> tuple[pd.DataFrame, tuple[Indexes, Array]]:
        return self._designed(self.trials.places[["listener", "condition"]].drop_duplicates())

    @cached_property
    def _timed_grid(self) -> tuple[pd.DataFrame, tuple[Indexes, Array]]:
        groups = self.trials.places.groupby(["listener", "condition", "isi"], as_index=False)
        return self._designed(groups[["soa"]].mean())

    def _designed(self, places: pd.DataFrame) -> tuple[pd.DataFrame, tuple[Indexes, Array]]:
        """Places that have trials, with names for their numbers, and their design."""
        listener, condition = places.listener.to_numpy(), places.condition.to_numpy()
        named = places.reset_index(drop=True).assign(
            listener=np.array(self.effects.listeners)[listener],
            condition=np.array(self.effects.conditions)[condition],
        )
        return named, self.effects.design(listener, condition, {})
