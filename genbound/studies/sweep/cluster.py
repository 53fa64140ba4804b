"""An executor on a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

from genbound.errors import InputError

CONNECT_SECONDS = 5
_FLAG = "--scheduler"
_ALIGN = "Install the same versions of Dask and Python here, on the scheduler and on every worker."


@contextmanager
def cluster(address: str, release: str) -> Iterator[tuple[Executor, int]]:
    """The executor, and how many tasks its workers can run at once."""
    try:
        import distributed
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        cure = 'Run pip install ".[cluster]" in a clone of genbound.'
        raise InputError("it needs Dask, which is not installed", cure, _FLAG) from None
    # A lost scheduler is reported below in one line, where Dask would log its own traceback.
    for part in ("client", "batched"):
        logging.getLogger(f"distributed.{part}").setLevel(logging.CRITICAL)
    try:
        # A Client that is given a malformed address hangs when it is collected.
        get_address_host_port(address)
        client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        cure = "Give the address that dask scheduler prints, such as tcp://HOST:8786."
        raise InputError(f"no scheduler answers at {address} ({error})", cure, _FLAG) from None
    except TypeError as error:
        # Dask's messages are calls with keywords, and its own greeting has changed between versions.
        message = f"the scheduler at {address} runs another version of Dask ({error})"
        raise InputError(message, _ALIGN, _FLAG) from None
    with client:
        mismatch = _mismatch(client.get_versions())
        _check_installed(client, release)
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            if mismatch:
                raise InputError(
                    f"the sweep was cut off, and the versions differ: {mismatch}", _ALIGN, _FLAG
                ) from None
            cure = "Start it again; --resume keeps the points that --output has saved."
            raise InputError(f"the scheduler at {address} was lost", cure, _FLAG) from None


def _mismatch(versions: dict[str, Any]) -> str:
    """Nearby versions often work together, so a difference is named only once the connection has failed."""
    here, there = (versions[side]["packages"] for side in ("client", "scheduler"))
    return "; ".join(
        f"{name} is {here[name]} here and {there[name]} on the scheduler"
        for name, parts in (("distributed", 3), ("python", 2))
        if here[name].split(".")[:parts] != there[name].split(".")[:parts]
    )


def _check_installed(client: Any, release: str) -> None:
    """Another release might give other digits. The scheduler needs genbound too, since it unpickles tasks."""
    probe = resolve_name, "genbound:__version__"
    try:
        versions = {client.run_on_scheduler(*probe), *client.run(*probe).values()}
    except ImportError:
        versions = {"none"}
    if others := sorted(versions - {release}):
        raise InputError(
            f"this is genbound {release}, but part of the cluster has {others[0]}",
            'Run pip install ".[cluster]" in a clone of this release, for the scheduler and every worker.',
            _FLAG,
        )
