"""Threads that share out the parts of a pass, on cores borrowed from BLAS.

With few columns BLAS cannot keep its own threads busy, and NumPy subtracts on one core. BLAS's
idle threads also spin for a while after each call, so the small decompositions between two passes
must not wake them either.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from pcastat._core.ahead import THREAD_NAME
from pcastat._core.arrays import Floats

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

_Part = TypeVar("_Part")

# With many columns BLAS does as well alone, in less memory.
_MOST_COLUMNS = 400
_CELLS_A_THREAD = 1_500_000

# The threads of notebooks and progress bars, which never compute.
_HOUSEKEEPERS = ("ipykernel", "IPython", "tqdm")

_ALONE = nullcontext(1)
_LENDER = threading.Lock()
_borrowed = threading.local()


class Workers(NamedTuple):
    """Each thread takes a fixed share of the parts, so sums are repeatable to the last bit."""

    size: int = 1
    pool: ThreadPoolExecutor | None = None

    def strips(self, length: int, longest: int | None = None) -> list[slice]:
        """Cut range(length) evenly: a slice for each thread, or as many as `longest` needs."""
        rounds = 1 if longest is None else -(-length // (longest * self.size))
        return spans(length, -(-length // (rounds * self.size)))

    def each(self, work: Callable[[_Part], Any], parts: Sequence[_Part]) -> list[Any]:
        """Return work(part) for every part, in order."""
        shares = self.shares(lambda share: [work(part) for part in share], parts)
        return [shares[i % self.size][i // self.size] for i in range(len(parts))]

    def total(
        self, add: Callable[[_Part, Floats], Any], parts: Sequence[_Part], shape: tuple[int, ...]
    ) -> Floats:
        """Return what add(part, sums) adds to an array of zeros, over all the parts."""

        def add_up(share: Sequence[_Part]) -> Floats:
            sums = np.zeros(shape)
            for part in share:
                add(part, sums)
            return sums

        shares: list[Floats] = self.shares(add_up, parts)
        for share in shares[1:]:
            shares[0] += share
        return shares[0]

    def shares(self, work: Callable[[Sequence[_Part]], Any], parts: Sequence[_Part]) -> list[Any]:
        """Deal the parts out in turn, and return work(share) for each thread's share."""
        if self.pool is None or len(parts) < 2:
            return [work(parts)]
        hands = range(1, min(self.size, len(parts)))
        others = self.pool.map(work, [parts[hand :: self.size] for hand in hands])
        return [work(parts[:: self.size]), *others]


@contextmanager
def workers_for(height: int, width: int = 1) -> Iterator[Workers]:
    """Give as many threads as pay, holding BLAS to one meanwhile.

    Products with a few vectors leave BLAS idle at any width: for those, pass only the cell count.
    """
    with borrowed_cores(height, width) as workers:
        if workers == 1:
            yield Workers()
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(workers - 1) as pool:
            yield Workers(workers, pool)


def spans(length: int, step: int) -> list[slice]:
    """Cut range(length) into consecutive slices of at most `step`."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def borrowed_cores(height: int, width: int) -> AbstractContextManager[int]:
    """Give the number of threads to use on data of this shape, holding BLAS to one meanwhile.

    That is never more than BLAS is allowed, and is one while the caller has other threads.
    """
    wanted = height * width // _CELLS_A_THREAD
    return _ALONE if wanted < 2 or width > _MOST_COLUMNS else _borrow(wanted)


def one_blas_thread(width: int) -> AbstractContextManager[int]:
    """Keep BLAS's threads asleep through narrow work: they would contend with other threads."""
    return _ALONE if width > _MOST_COLUMNS else _borrow(1)


@contextmanager
def _borrow(wanted: int) -> Iterator[int]:
    if not _LENDER.acquire(blocking=False):
        yield min(wanted, getattr(_borrowed, "count", 1))
        return
    try:
        if _has_company():
            yield 1
            return
        blas = _blas_libraries("scipy.linalg" in sys.modules)
        _borrowed.count = min((library["num_threads"] for library in blas.info()), default=1)
        # Only leaving a limit as a context lets other threads set OpenBLAS's again.
        with ExitStack() as _borrowed.limits:
            _borrowed.limits.enter_context(blas.limit(limits=1))
            yield min(wanted, _borrowed.count)
    finally:
        _borrowed.count, _borrowed.limits = 1, None
        _LENDER.release()


def extend_limit() -> None:
    """Hold SciPy's BLAS, just loaded, to one thread for as long as this thread holds NumPy's."""
    if limits := getattr(_borrowed, "limits", None):
        limits.enter_context(_blas_libraries(True).limit(limits=1))


def _has_company() -> bool:
    """Say whether another thread might set BLAS's limit too, as scikit-learn's KMeans does.

    The limit belongs to the process, and whoever sets it puts back what they found. Of two that
    overlap, the later finds the other's limit of one, and may put that back for good.
    """
    # Dask's pool works only for a thread that waits on it, and that one is counted.
    pool = getattr(sys.modules.get("dask.threaded"), "default_pool", None)
    harmless = {threading.current_thread(), *getattr(pool, "_threads", ())}
    return any(
        thread.name != "IOPub" and type(thread).__module__.split(".")[0] not in _HOUSEKEEPERS
        for thread in threading.enumerate()
        if thread not in harmless and not thread.name.startswith(THREAD_NAME)
    )


@cache
def _blas_libraries(with_scipys: bool) -> Any:
    """Find the libraries that are loaded. The argument has them found again once SciPy's is."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
