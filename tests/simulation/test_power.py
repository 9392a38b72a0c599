import contextlib
import json
import math

import pandas as pd
import pytest
from studies import SMALL, write_experiment
from support import earbench

import earbench as api
from earbench.simulation.power import summarise


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The command, which spawns its workers."""
    folder = tmp_path_factory.mktemp("lab")
    with contextlib.chdir(folder):
        experiment = write_experiment(SMALL.replace("blocks_per_cell: 2", "blocks_per_cell: 4"))
    options = ["--listeners", "1, 4", "--studies", 2, "--workers", 2, "--json"]
    return folder, experiment, earbench("power", "small", *options, cwd=folder)


def test_a_large_effect_is_found_and_more_listeners_narrow_the_hdi(run):
    folder, _, result = run
    table = pd.DataFrame(json.loads(result.stdout)["power"]).set_index(["effect", "listeners"])
    assert table.simulated["d", 4] == pytest.approx(math.log(0.1 / 0.002))
    assert table.for_effect["d", 4] == 1
    assert table.for_effect["b", 4] == 0
    # Four times the trials halve an interval that the priors do not touch.
    assert 1.4 < table.hdi_width["b", 1] / table.hdi_width["b", 4] < 2.8
    assert "4 of 4" in result.stderr
    saved = folder / "results/small.power"
    assert (saved / "power.pdf").read_bytes().startswith(b"%PDF")
    assert set(pd.read_csv(saved / "power.csv").origin) == {"simulated"}


def test_a_dask_cluster_gives_the_same_studies(run):
    from distributed import Client, LocalCluster

    folder, experiment, _ = run
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        result = api.power(experiment, [1], studies=2, executor=client.get_executor())
    ours = pd.read_csv(folder / "results/small.power/studies.csv").query("listeners == 1")
    pd.testing.assert_frame_equal(result.studies, ours, check_dtype=False)
    assert ours.query("effect == 'd'")["mean"].nunique() == 2


def test_only_converged_evidence_of_the_right_sign_is_power():
    studies = pd.DataFrame(
        [(1, 1.0, True), (1, 0.9, True), (-1, 3.0, True), (1, 3.0, False), (0, -1.2, True)],
        columns=["mean", "log10_bayes_factor", "converged"],
    ).assign(effect="d", listeners=4, study=range(5), simulated=1, hdi_low=0)
    (row,) = summarise(studies.assign(hdi_high=[1, 2, 3, 99, 4]), 10).itertuples()
    assert (row.for_effect, row.for_none, row.wrong_sign, row.converged) == (0.2, 0.2, 0.2, 4)
    assert row.hdi_width == 2.5
    # Wilson's interval for 1 of 5.
    assert (row.for_effect_low, row.for_effect_high) == pytest.approx((0.0362, 0.6245), abs=1e-4)


@pytest.mark.parametrize(
    ("experiment", "options", "cause"),
    [
        ("dual-pair", {"listeners": [4]}, "d-prime gives none"),
        ("perceptual-anchors", {"listeners": [0, 4]}, "1 to 200 listeners"),
        ("perceptual-anchors", {"listeners": [4], "studies": 10**9}, "20,000"),
        ("perceptual-anchors", {"listeners": [4], "decisive": math.nan}, "above 1"),
    ],
)
def test_bad_requests_are_refused_before_any_work(experiment, options, cause):
    with pytest.raises(api.EarbenchError, match=cause):
        api.power(experiment, **options)
