"""The checks that every request passes before it reaches a route."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vestigia import limits

UPLOAD_PATH = "/api/uploads"
MANUAL_PATH = "/manual"
# Lists the files of an enrolment of 100,000 samples.
MAX_JSON_BYTES = 32_000_000
POLICY = (
    "default-src {}; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
# The manual's theme has inline scripts. Its pages hold neither users' text nor the token.
MANUAL_POLICY = POLICY.format("'self' 'unsafe-inline'")
# The one inline style that OpenSeadragon adds.
VIEWER_STYLE = "'sha256-9xTiqzfwFaL2SGb1rmr8gysEwVVjIvqWAgmZgqFqpEE='"
HEADERS = {
    "Content-Security-Policy": POLICY.format(f"'self'; style-src 'self' {VIEWER_STYLE}"),
    "Cache-Control": "no-store",  # No evidence is left in the browser's cache.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Browsers send a cookie to every port of a host, so ours opens only the page's own files.

    Anything under /api/ needs the token itself.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app, self.token = app, token
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self.cookie_name, self.cookie = f"vestigia-{port}", secrets.token_urlsafe()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request, request_path = Request(scope), scope["path"]
        refusal = self._stranger(request) or _oversized(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if request_path.startswith(f"{MANUAL_PATH}/"):
                    headers["Content-Security-Policy"] = MANUAL_POLICY
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                if request_path == "/" and not refusal:
                    cookie = f"{self.cookie_name}={self.cookie}; HttpOnly; SameSite=Strict; Path=/"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await (refusal or self.app)(scope, receive, send_with_headers)

    def _stranger(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if host not in self.hosts:
            return _refuse(403, "the Host header is not this computer's")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refuse(403, "requests from other sites are refused")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if _same(request.query_params.get("token", bearer), self.token):
            return None
        is_api = request.scope["path"].startswith("/api/")
        if not is_api and _same(request.cookies.get(self.cookie_name, ""), self.cookie):
            return None
        return _refuse(401, "open the address that 'vestigia serve' printed, with its token")


def _oversized(request: Request) -> Response | None:
    # The server reads no more of a body than was declared.
    if "transfer-encoding" in request.headers:
        return _refuse(411, "send the body with a Content-Length")
    length = int(request.headers.get("content-length", 0))
    if request.scope["path"] != UPLOAD_PATH:
        return _refuse(413, "the request is too large") if length > MAX_JSON_BYTES else None
    if length > limits.UPLOAD_BYTES.maximum:
        return _refuse(413, limits.UPLOAD_BYTES.refusal("the file"))
    return None


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refuse(status: int, cause: str) -> Response:
    return JSONResponse({"error": cause}, status)
