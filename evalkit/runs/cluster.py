"""Start a Dask cluster on loopback, or join one."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from evalkit.support.errors import SetupError

_PATIENCE = 15  # seconds
# A terminal sends Ctrl-C to the workers too, but it is for the driver to end them.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"

SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,  # it samples for a dashboard that is not there
}


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator[Any]:
    """A Dask client with at least one worker.

    A cluster that is started here has TLS credentials of its own, which last as long as it does.
    One that is joined gets those of Dask's configuration.
    """
    try:
        import cryptography  # noqa: F401
        import dask
        import distributed
    except ImportError:
        raise SetupError(
            "--workers and --scheduler need Dask: install evalkit's extra `dask`"
        ) from None

    with ExitStack() as stack:
        if scheduler is None:
            stack.enter_context(dask.config.set(SETTINGS))
            cluster = distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                # Dask runs the code of whoever it lets in, and loopback is open to every user.
                security=True,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                preload=[_IGNORE_CTRL_C],
                memory_limit=0,  # a paused worker would stall the run
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
        try:
            client = distributed.Client(
                scheduler or cluster, timeout=_PATIENCE, set_as_default=False
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SetupError(
                f"cannot join the Dask scheduler at {scheduler} ({error}). For a tls:// address,"
                " Dask's configuration must name the certificates, under distributed.comm.tls"
            ) from None
        stack.enter_context(client)
        try:
            client.wait_for_workers(1, timeout=4 * _PATIENCE)
        except TimeoutError:
            raise SetupError(f"the Dask scheduler at {scheduler} has no workers") from None
        yield client
