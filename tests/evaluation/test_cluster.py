"""A real Dask cluster of two worker processes, on loopback."""

import os
import signal

import pytest

from mildm_core import Settings, SettingsError, evaluate
from mildm_core.evaluation import cluster as clustering
from tests.evaluation.test_numbers import amounts
from tests.samples import planted_dataset

distributed = pytest.importorskip("distributed")

DATASETS = [planted_dataset(60, seed=seed, shift=3, name=f"set{seed}") for seed in range(2)]
SETTINGS = Settings("aMILGDM,pMILLDM,MILMR,MIBoost,MISVM", repeats=3, pool_sweep=True)


def test_results_equal_a_local_run_even_when_a_worker_is_killed():
    local = evaluate(DATASETS, SETTINGS)
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        doomed, busy = list(client.run(os.getpid).values())[:1], []

        def kill_one(result):
            if doomed:
                busy.append(any(client.processing().values()))
                os.kill(doomed.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        disturbed = evaluate(
            DATASETS, SETTINGS, scheduler=cluster.scheduler_address, on_result=kill_one
        )
        calm = evaluate(DATASETS, SETTINGS, scheduler=cluster.scheduler_address)
    assert busy == [True]
    for remote in disturbed, calm:
        assert list(remote.predictions()) == list(local.predictions())
        assert (remote.row().pool_sweep.means["auc"] == local.row().pool_sweep.means["auc"]).all()


@pytest.fixture
def lone_worker():
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster


def test_a_worker_with_another_version_is_refused(lone_worker, monkeypatch):
    monkeypatch.setattr("mildm_core.__version__", "0.9")
    with pytest.raises(SettingsError, match=r"A Dask worker has MILDM version .* this is 0\.9"):
        evaluate(DATASETS, SETTINGS, scheduler=lone_worker.scheduler_address)


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lambda cluster: cluster.scale(0), "no worker for 2 seconds"),
        (lambda cluster: cluster.sync(cluster.scheduler.close), "scheduler stopped answering"),
    ],
)
def test_a_cluster_that_is_lost_ends_the_run_in_words(lone_worker, monkeypatch, mishap, words):
    monkeypatch.setattr(clustering, "_SECONDS_WITHOUT_WORKERS", 2)
    once = [mishap]
    result = evaluate(
        DATASETS,
        SETTINGS,
        repeats=40,
        scheduler=lone_worker.scheduler_address,
        on_result=lambda _: once and once.pop()(lone_worker),
    )
    assert result.rows and words in result.failures[-1].message


def test_numbers_and_cut_offs_equal_a_local_run():
    runs = (
        (amounts(), Settings("aMILLDM", repeats=2)),
        (DATASETS[0], Settings("aMILLDM", repeats=2, sensitivity=0.8)),
    )
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        for run in runs:
            remote, local = evaluate(*run, scheduler=cluster.scheduler_address), evaluate(*run)
            assert list(remote.predictions()) == list(local.predictions())
            assert remote.to_frame().equals(local.to_frame())
