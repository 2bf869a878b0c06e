"""A real Dask cluster of two worker processes, on loopback."""

import os
import signal

import pytest

from mildm_core import Settings, evaluate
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
