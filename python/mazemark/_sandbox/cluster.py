"""Run jobs on a Dask cluster."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from .._util.errors import GraderError

if TYPE_CHECKING:
    from distributed import Client

Result = TypeVar("Result")

_WAIT_SECONDS = 60
_ABSENCE_SECONDS = 20  # time enough for a worker to be restarted
_WATCH_SECONDS = 0.5


class _LostError(GraderError, BrokenExecutor):
    pass


@contextmanager
def dask_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """Connect to a scheduler, and yield an executor and how many threads its workers have now."""
    try:
        from distributed import Client
    except ImportError:
        raise GraderError('--scheduler needs Dask: pip install ".[cluster]"') from None
    # These loggers print tracebacks on a lost connection, which we report in one line.
    for library in "distributed", "distributed.client", "tornado.application":
        logging.getLogger(library).setLevel(logging.CRITICAL)
    with Client(address, set_as_default=False) as client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise GraderError(f"no worker has joined the scheduler at {address}") from None
        with _Watched(client, address) as executor:
            yield executor, sum(client.nthreads().values())


class _Watched(Executor):
    """An executor that fails once the scheduler or the last worker has gone.

    Dask's own executor would wait for ever.
    """

    def __init__(self, client: "Client", address: str) -> None:
        self._client, self._address = client, address
        # Not pure, or Dask would answer a forced rerun from its memory.
        self._executor = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._has_ended = threading.Event()
        self._lost: _LostError | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        ours: Future[Result] = Future()
        self._pending.add(ours)
        ours.add_done_callback(self._pending.discard)
        if self._lost or self._client.status != "running":
            self._give_up("the scheduler")
        else:
            dasks = self._executor.submit(fn, *args, **kwargs)
            dasks.add_done_callback(lambda done: self._pass_on(done, ours))
        return ours

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._has_ended.set()  # closing the client cancels what is left

    def _pass_on(self, done: Future[Result], ours: Future[Result]) -> None:
        with suppress(InvalidStateError):
            if done.cancelled():
                self._give_up("the scheduler")
            elif error := done.exception():
                ours.set_exception(error)
            else:
                ours.set_result(done.result())

    def _watch(self) -> None:
        last_seen = time.monotonic()
        while not self._has_ended.wait(_WATCH_SECONDS) and not self._lost:
            try:
                workers = self._client.nthreads(callback_timeout=_ABSENCE_SECONDS)
            except Exception:  # Dask has a dozen errors for a lost connection
                self._give_up("the scheduler")
                continue
            if workers:
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > _ABSENCE_SECONDS:
                self._give_up("the last worker of the scheduler")

    def _give_up(self, what: str) -> None:
        self._lost = self._lost or _LostError(
            f"{what} at {self._address} has gone; what was stored is safe, and the same command"
            " carries on"
        )
        for future in list(self._pending):
            with suppress(InvalidStateError):
                future.set_exception(self._lost)
