import numpy as np
import pytest
from gradients import assert_gradient
from memory_studies import log_likelihood, typical_study, with_model

from earbench import EarbenchError, load_experiment
from earbench.analysis.memory_decay.predictions import natural_values
from earbench.analysis.memory_decay.reading import read_trials
from earbench.models.memory_decay import INVERSE_LINKS, LINKS, probability_second
from earbench.models.memory_likelihood import Likelihood
from earbench.store.tables import Table

EVERYTHING = (
    "listener_by_condition: all, priors: {d: {mean: -4, listener_sd: learned}}, "
    "covariates: [{column: x, affects: all, degree: 2}, {column: repeat, affects: b}]"
)


def cells_of(trials, experiment):
    return read_trials(Table.from_frame(trials), experiment)


@pytest.mark.parametrize("share", [1, 0.03], ids=["full", "ragged"])
def test_the_likelihood_is_the_papers_formula(share):
    trials = typical_study(30, 40, seed=0).sample(frac=share, random_state=0)
    cells = cells_of(trials, load_experiment("perceptual-anchors")).cells
    effects = np.random.default_rng(0).normal(0, 0.3, (40, 5, 32))
    effects[:, :, :2] += np.array([0, 0, -5, -3, -2])[:, None]
    effects[:, 1] /= 10
    found = Likelihood(cells)(effects.reshape(40, -1))[0]
    np.testing.assert_allclose(found, log_likelihood(trials, effects), rtol=3e-7)


@pytest.mark.parametrize("settings", ["", EVERYTHING], ids=["paper", "everything"])
def test_the_gradient_matches_finite_differences(tmp_path, settings):
    rng = np.random.default_rng(0)
    study = typical_study(2, 3, seed=0)
    study = study.assign(
        x=rng.normal(size=len(study)) * study.which,
        condition=study.condition.mask(study.repeat == 2, "wide"),
    )
    trials = cells_of(study, load_experiment(with_model(tmp_path, settings, wide=True)))
    cells, likelihood = trials.cells, Likelihood(trials.cells)
    points = rng.normal(0, 0.3, (3, trials.effects.count))

    def in_double_precision(effects):
        values = natural_values(effects, cells.effects, cells.weights)
        p = probability_second(cells.delta[:, None], cells.soa[:, None], **values)
        return cells.second @ np.log(p) + cells.first @ np.log1p(-p), likelihood(effects)[1]

    assert_gradient(in_double_precision, points, tolerance=2e-4)
    density, starts = trials.effects.posterior(likelihood, cells.delta, cells.soa, rng)
    assert_gradient(density, starts[:3] / 3, step=0.005, tolerance=0.02)


def test_the_links_invert():
    values = np.array([0.001, 0.3, 0.99])
    for name, link in LINKS.items():
        np.testing.assert_allclose(link(INVERSE_LINKS[name](values)), values)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("priors: {e: {mean: 1}}", "priors: 'e' is not a parameter"),
        ("priors: {d: {mean: 1}, all: {mean: 2}}", "twice"),
        ("priors: {d: {condition_sd: 0}}", "priors.d.condition_sd"),
        ("priors: {d: {mean: -300}}", "latent scale"),
        ("priors: {d: {listner_sd: 1}}", "Did you mean 'listener_sd'"),
        ("listener_by_condition: [d, x]", "'x' is not a parameter"),
        ("covariates: [{column: f}]", "affects"),
        ("covariates: [{column: f, affects: d}, {column: f, affects: all}]", "affects d twice"),
        ("covariates: [{column: f, affects: d, log2: yes, centre: 0}]", "above 0"),
    ],
)
def test_mistakes_in_the_model_section_are_named(tmp_path, settings, message):
    with pytest.raises(EarbenchError, match=message):
        load_experiment(with_model(tmp_path, settings))


def test_the_papers_priors_are_refused_outside_semitones(tmp_path):
    def in_cents(settings):
        path = with_model(tmp_path, settings)
        path.write_text(path.read_text("utf-8").replace("unit: semitones", "unit: cents"), "utf-8")
        return load_experiment(path)

    with pytest.raises(EarbenchError, match="State the priors of b, s"):
        in_cents("priors: {d: {mean: 4}}")
    assert in_cents("priors: {B: {condition_sd: 70}, d: {mean: 4}, s: {mean: 2}}").unit == "cents"
