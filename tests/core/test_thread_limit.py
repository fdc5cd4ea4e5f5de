"""SciPy's own BLAS obeys the limit of one thread, also when it is first loaded under that limit."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from pcastat._core import parallel
from tests.support import ROOT

# Notes every BLAS's threads after each thread's first call of a watched function, and at the end.
WATCHED = """
import json, sys, threading, warnings
import numpy as np
from threadpoolctl import threadpool_info
import pcastat
from pcastat._core import eigenpairs, moments, parallel, svd

def threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]

def watch(module, name):
    def watched(*arguments):
        result = original(*arguments)
        if threading.get_ident() not in during:
            during[threading.get_ident()] = threads()
        return result

    original = getattr(module, name)
    setattr(module, name, watched)

warnings.simplefilter("ignore")
rng, before, during = np.random.default_rng(0), threads(), dict()
assert "scipy.linalg" not in sys.modules
{work}
print(json.dumps([before, list(during.values()), threads(), "scipy.linalg" in sys.modules]))
"""
WORK = {
    "bootstrap": """
watch(eigenpairs, "_last_pairs")
rows = rng.normal(size=(300, 160)) + rng.normal(size=(300, 1))
pcastat.composite(rows, n_components=2).sensitivity(n_boot=100)
""",
    "wide": """
svd.IN_PLACE_SIDE = 50
watch(svd, "_eigh_in_place")
pcastat.pca(rng.normal(size=(60, 60_000)))
""",
    "merging": """
moments.IN_PLACE_SIDE = 5
watch(moments, "_triangle")
with parallel.one_blas_thread(10):
    moments._triangle([rng.normal(size=(50, 40))])
""",
    "failing": """
try:
    with parallel.one_blas_thread(10):
        import pcastat._core.scipy_linalg
        during[0] = threads()
        raise KeyError
except KeyError:
    pass
""",
}


@pytest.mark.parametrize("name", WORK)
def test_a_late_blas_is_held_to_one_thread_and_let_go_again(name):
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    command = [sys.executable, "-c", WATCHED.format(work=WORK[name])]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    before, during, after, has_scipy = json.loads(done.stdout)
    if set(before) != {2}:
        pytest.skip("BLAS has no second thread here.")
    assert has_scipy
    assert during
    assert all(threads == [1] * len(after) for threads in during)
    assert set(after) == {2}


def test_another_thread_can_set_a_limit_afterwards():
    with parallel.one_blas_thread(10):
        pass

    def limited():
        with threadpool_limits(1, user_api="blas"):
            return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(limited).result() <= {1}
