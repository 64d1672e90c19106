"""Running a web application: on loopback unless told otherwise, until Ctrl+C.

uvicorn comes with an extra, so a caller of `run` first asks `_extras.require` for it.
"""

import errno
import ipaddress
import os
import socket
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import urlsplit

from jostle._core.errors import JostleError, arg

if TYPE_CHECKING:
    import uvicorn

LOOPBACK = "127.0.0.1"
_LOCAL_NAMES = (LOOPBACK, "localhost", "::1")
_GRACE_S = 2  # for requests under way; a browser may hold a video's connection for ever

Message: TypeAlias = MutableMapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]
App: TypeAlias = Callable[[Message, Receive, Send], Awaitable[None]]


@dataclass(frozen=True)
class Listener:
    """An open port. Connections to it wait until an application runs on it."""

    socket: socket.socket
    names: frozenset[str]
    """The host names by which it may be called, beside any address in figures."""
    public: str | None = None
    """Its address behind a proxy."""

    @property
    def is_local(self) -> bool:
        return ipaddress.ip_address(self.socket.getsockname()[0]).is_loopback

    @property
    def url(self) -> str:
        """Where a browser on this machine finds it."""
        address, port = self.socket.getsockname()[:2]
        address = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(address, address)
        return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"

    def refusal(self, authority: str, origin: str | None) -> str | None:
        """Why a request with these Host and Origin headers is not answered, if it is not."""
        # A site can point a name of its own at this address, and then read what answers.
        if (host := _site_of(f"//{authority}")[0]) not in self.names and not _is_address(host):
            return "This server was not told to answer to that host name."
        # WebSockets and posted forms cross sites freely. A proxy may replace Host, but not Origin.
        if origin is None or origin.lower().partition("://")[2] == authority.lower():
            return None
        if self.public and _site_of(origin) == _site_of(self.public):
            return None
        return "This server does not take requests from other sites."


def listen(
    host: str = LOOPBACK, port: int = 0, *, public: str | None = None, option: str = "port"
) -> Listener:
    """Open a port; 0 takes a free one. `public` is the address of a proxy before it, in ASCII."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns off Nagle's delay only on sockets that name their protocol.
    opened = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name != "nt":  # there it would let two servers share the port
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        opened.bind((host, port))
        opened.listen(1024)
    except (OSError, TypeError) as error:  # the latter for a name that cannot be encoded
        opened.close()
        if isinstance(error, OSError) and error.errno in (errno.EADDRINUSE, errno.EACCES):
            cause = "it is taken" if error.errno == errno.EADDRINUSE else "it may not be opened"
            raise JostleError(
                f"{arg(option, port)}: {cause}; give another, or 0 for a free one"
            ) from None
        raise JostleError(
            f"{arg('host', host)}: it is not an address of this machine; "
            "give one that is, or 0.0.0.0 for all of them"
        ) from None
    names = {*_LOCAL_NAMES, host.lower(), _site_of(public or "")[0]} - {""}
    return Listener(opened, frozenset(names), public)


def run(app: App, listener: Listener) -> None:
    """Serve until Ctrl+C, then finish the requests under way, close the port and return."""
    with listener.socket, suppress(KeyboardInterrupt):
        _server(app, listener).run([listener.socket])


def _server(app: App, listener: Listener) -> "uvicorn.Server":
    import uvicorn

    config = uvicorn.Config(
        _guarded(app, listener),
        interface="asgi3",
        log_level="error",
        access_log=False,  # an address may hold a participant's identity
        server_header=False,
        timeout_graceful_shutdown=_GRACE_S,
        ws_max_size=1 << 20,
    )
    return uvicorn.Server(config)


def _guarded(app: App, listener: Listener) -> App:
    """Refuses what another web site makes a visitor's browser send here."""

    async def guard(scope: Message, receive: Receive, send: Send) -> None:
        sent = {name: value.decode("latin-1") for name, value in scope.get("headers", ())}
        refusal = listener.refusal(sent.get(b"host", ""), sent.get(b"origin"))
        if refusal is None or scope["type"] == "lifespan":
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            headers = [(b"content-type", b"text/plain; charset=utf-8")]
            await send({"type": "http.response.start", "status": 403, "headers": headers})
            await send({"type": "http.response.body", "body": refusal.encode()})

    return guard


def _site_of(url: str) -> tuple[str, int | None]:
    """Its host and port."""
    try:
        parts = urlsplit(url)
        return parts.hostname or "", parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        return "", None


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
