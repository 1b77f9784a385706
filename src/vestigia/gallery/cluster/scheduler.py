"""An ordered `map` on Dask workers, whose every failure is put in words."""

import logging
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

import vestigia
from vestigia.errors import VestigiaError
from vestigia.numerics.threads import mark_as_worker, single_threaded_blas

if TYPE_CHECKING:
    from distributed import Client, Future, Security

Unit = TypeVar("Unit")
Result = TypeVar("Result")

CONNECT_TIMEOUT_S = 3
# For workers that were started together with the command.
FIRST_WORKER_TIMEOUT_S = 5
# Long enough for Dask to restart a worker that died, or for a busy one to answer.
PATIENCE_S = 20
POLL_S = 0.5
# How soon a job notices that workers have joined, or that none is left.
RECOUNT_S = 2
# Units in flight for each thread: enough to hide the network, and a slow unit ahead of the rest.
UNITS_AHEAD = 4
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def full_address(written: str) -> str:
    """Samples leave this machine unencrypted only if the address says `tcp://`."""
    try:
        parts = urlsplit(written if "://" in written else f"//{written}")
        if parts.hostname and parts.port and parts.scheme in ("", "tcp", "tls"):
            scheme = parts.scheme or ("tcp" if parts.hostname in LOOPBACK else "tls")
            return f"{scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise VestigiaError(f"{written!r} is not a scheduler's address, such as tls://HOST:8786")


@contextmanager
def connected(written: str) -> Iterator["Cluster"]:
    """A scheduler with at least one worker, all running this version of Vestigia."""
    address = full_address(written)
    try:
        from distributed import utils
    except ImportError as error:
        raise VestigiaError(
            "a scheduler needs the extra 'cluster': install Vestigia again as vestigia[cluster]"
        ) from error
    # Dask logs a traceback for each broken connection, which we survive or explain.
    logging.getLogger("asyncio").addFilter(_is_not_from_dask)
    with utils.silence_logging_cmgr(logging.CRITICAL), closing(_client(address)) as client:
        cluster = Cluster(client, address)
        cluster.check_versions()
        yield cluster


def _is_not_from_dask(record: logging.LogRecord) -> bool:
    """A task that Dask abandons is reported whenever it is collected, perhaps long afterwards."""
    error = record.exc_info and record.exc_info[1]
    return not type(error).__module__.startswith("distributed")


def _client(address: str) -> "Client":
    from distributed import Client

    security = _security(address)
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_S, security=security, set_as_default=False)
    except Exception as error:  # Whatever else listens there can answer anything
        hint = "; check the TLS certificates too" if address.startswith("tls") else ""
        raise VestigiaError(f"cannot reach a scheduler at {address} ({error}){hint}") from error


def _security(address: str) -> "Security":
    """Checked first, because a client that fails on its settings cannot be closed."""
    from distributed import Security

    try:
        security = Security()
        has_certificates = security.get_connection_args("client")["ssl_context"] is not None
    except (OSError, ValueError) as error:
        raise VestigiaError(
            f"cannot use the TLS certificates in Dask's settings: {error}"
        ) from error
    if address.startswith("tls") and not has_certificates:
        raise VestigiaError(
            f"{address} needs TLS certificates in Dask's settings (distributed.comm.tls); "
            "for an unencrypted scheduler, start its address with tcp://"
        )
    if address.startswith("tcp") and security.require_encryption:
        raise VestigiaError(f"Dask's settings require encryption; use tls://, not {address}")
    return security


class Cluster:
    def __init__(self, client: "Client", address: str) -> None:
        self.client, self.address = client, address
        self.threads, self._counted_at = 0, 0.0
        self._count_threads(FIRST_WORKER_TIMEOUT_S)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except KilledWorker as error:
            raise VestigiaError(
                f"one unit of work ended {error.allowed_failures + 1} workers, the last being "
                f"{error.last_worker.address}; they may need more memory"
            ) from error
        except (OSError, CancelledError, ClosedClientError) as error:
            raise VestigiaError(
                f"the scheduler at {self.address}, or one of its workers, stopped answering"
            ) from error

    def _count_threads(self, timeout_s: float) -> None:
        deadline = time.monotonic() + timeout_s
        with self._explained():
            while not (threads := self.client.nthreads(callback_timeout=PATIENCE_S)):
                if time.monotonic() > deadline:
                    raise VestigiaError(
                        f"the scheduler at {self.address} has no workers; "
                        "start some with 'dask worker'"
                    )
                time.sleep(POLL_S)
        self.threads, self._counted_at = sum(threads.values()), time.monotonic()

    def _ask_workers(self, function: Callable[..., Any], argument: object) -> dict[str, Any]:
        """Each worker's answer or exception. One that has just died is left out."""
        with self._explained():
            answers = self.client.run(
                function, argument, on_error="return", callback_timeout=PATIENCE_S
            )
        return {f"worker {at}": a for at, a in answers.items() if not isinstance(a, OSError)}

    def check_versions(self) -> None:
        """Asked through the standard library, which answers whatever is installed there."""
        question = resolve_name, "vestigia:__version__"
        versions = self._ask_workers(*question)
        try:
            with self._explained():
                versions["the scheduler"] = self.client.run_on_scheduler(*question)
        except ImportError:
            versions["the scheduler"] = None
        for who, version in versions.items():
            if version != vestigia.__version__:
                raise VestigiaError(f"{who} {_runs_another(version, vestigia.__version__)}")

    def check_shared(self, folder: Path, file: Path) -> None:
        """Every worker must be able to read this file of the gallery in `folder`."""
        for who, can_read in self._ask_workers(_can_read, file).items():
            if can_read is not True:
                raise VestigiaError(f"{who} {cannot_see(folder)}")

    def map(
        self, function: Callable[[Unit], Result], units: Iterable[Unit]
    ) -> Generator[Result, None, None]:
        """In order, a bounded way ahead of its reader. Dask repeats a lost worker's units."""
        remaining, running = iter(units), deque["Future"]()
        while True:
            for unit in islice(remaining, max(UNITS_AHEAD * self.threads - len(running), 0)):
                running.append(self._submit(function, unit))
            if not running:
                return
            yield self._result(running.popleft())

    def _submit(self, function: Callable[[Unit], object], unit: Unit) -> "Future":
        work = pickle.dumps((function, unit))
        with self._explained(), warnings.catch_warnings():
            # Dask suggests `scatter` for a large probe, but that would be lost with its worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(run_unit, vestigia.__version__, work, pure=False)

    def _result(self, future: "Future") -> Any:
        while True:
            if time.monotonic() - self._counted_at >= RECOUNT_S:
                self._count_threads(PATIENCE_S)
            with self._explained():
                try:
                    answer = future.result(RECOUNT_S)
                    break
                except TimeoutError:
                    continue
                except (ImportError, AttributeError) as error:  # One that joined since the check
                    fault = _runs_another(None, vestigia.__version__)
                    raise VestigiaError(f"a worker {fault}") from error
        if isinstance(answer, str):
            raise VestigiaError(answer)
        return pickle.loads(answer)


def _runs_another(version: object, wanted: str) -> str:
    found = f"runs Vestigia {version}" if isinstance(version, str) else "cannot import Vestigia"
    return f"{found}; it needs version {wanted}, as here"


def cannot_see(folder: Path) -> str:
    return f"cannot see the gallery {folder}; share that folder with it, at the same path"


def _can_read(file: Path) -> bool:
    try:
        file.open("rb").close()
    except OSError:
        return False
    return True


def run_unit(version: str, work: bytes) -> bytes | str:
    """On a worker: the pickled result, or what went wrong.

    A failure is returned, because Dask would log a raised one together with the work.
    """
    from distributed import get_worker

    who = f"worker {get_worker().address}"
    if version != vestigia.__version__:
        return f"{who} {_runs_another(vestigia.__version__, version)}"
    mark_as_worker()  # Dask's threads are the one level of parallelism.
    try:
        function, unit = pickle.loads(work)
        with single_threaded_blas():
            return pickle.dumps(function(unit))
    except VestigiaError as error:
        return f"{who}: {error}"
    except Exception as error:
        return f"{who}: {type(error).__name__}: {error}"
