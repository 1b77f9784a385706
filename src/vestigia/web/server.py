"""Listening on loopback."""

import secrets
import socket
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from vestigia.casework.laboratory import read_laboratory
from vestigia.errors import VestigiaError
from vestigia.web.app import make_app
from vestigia.web.uploads import private_folder
from vestigia.web.workspace import Workspace

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Server:
    port: int
    token: str
    workspace: Workspace
    _uvicorn: uvicorn.Server
    _listener: socket.socket

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={self.token}"

    def run(self) -> None:
        """Until Ctrl-C or `stop`. Connections made earlier wait for it."""
        self._uvicorn.run([self._listener])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


@contextmanager
def listening(
    galleries: Sequence[Path], new_galleries: Path, port: int = 0, laboratory: Path | None = None
) -> Iterator[Server]:
    """Port 0 takes any free one. Uploads that no gallery has kept are erased at the end."""
    rules = read_laboratory(laboratory)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise VestigiaError(f"port {port} is in use or not allowed; try another --port") from error
    # Connections inherit this. Without it, each short answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, private_folder() as scratch:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        workspace = Workspace(galleries, new_galleries, scratch, rules)
        config = uvicorn.Config(
            make_app(workspace, token, port),
            log_config=None,
            access_log=False,  # It would hold the token.
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        with closing(workspace.jobs):
            yield Server(port, token, workspace, uvicorn.Server(config), listener)
