"""An executor of worker processes on this machine.

The standard ProcessPoolExecutor fails every task when one process dies, cannot stop a task that has begun,
and outlives a killed parent. Here each thread of a thread pool drives one process, which avoids all three.
Pebble's pool shares one locked pipe: a worker that is killed as it starts fails every task, and one that is
killed as it sends a result stalls the others.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from genbound.files import LossyStream

T = TypeVar("T")


class WorkerDied(RuntimeError):
    pass


class LocalPool(ThreadPoolExecutor):
    def __init__(self, processes: int) -> None:
        super().__init__(processes)
        self._workers: dict[int, _Worker] = {}
        self._starting = threading.Lock()
        self._stopped = False

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:  # type: ignore[override]
        return super().submit(lambda: self._own_worker().call(function, arguments))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Ends the workers at once, whatever they are doing."""
        super().shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._stopped = True
            for worker in self._workers.values():
                worker.process.kill()
        super().shutdown()
        for worker in self._workers.values():
            worker.process.join()

    def _own_worker(self) -> "_Worker":
        with self._starting:
            if self._stopped:
                raise WorkerDied("the pool was shut down")
            worker = self._workers.get(threading.get_ident())
            if worker is None or not worker.process.is_alive():
                worker = self._workers[threading.get_ident()] = _Worker()
            return worker


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,))
        if os.name == "posix":
            # Ctrl-C is the parent's to handle. The child inherits this thread's mask, which covers its
            # imports too; the tracker goes first because starting it would clear the mask.
            resource_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        self.process.start()
        far_end.close()

    def call(self, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        try:
            self._connection.send((function, arguments))
            result: T | Exception = self._connection.recv()
        except (EOFError, OSError):
            self.process.join()
            status = self.process.exitcode or 0
            how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
            raise WorkerDied(f"its process {how}; if memory ran out, try fewer --workers") from None
        if isinstance(result, Exception):
            raise result
        return result


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What users' code prints must not reach the results.
    os.dup2(2, 1)
    sys.stdout = sys.stderr = LossyStream(sys.stderr)
    # Imports make many objects and no garbage, as does the work.
    gc.set_threshold(200_000)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        while True:
            function, arguments = connection.recv()
            try:
                result = function(*arguments)
            except Exception as error:
                result = error
            connection.send(result)
    except (EOFError, OSError):
        return


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
