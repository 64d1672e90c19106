"""Showing a page: a server that only this machine can reach, and the user's browser."""

import os
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import BaseServer, ThreadingTCPServer

from jostle._core.errors import JostleError, arg
from jostle._show.serving import listen

_LAST_PORT = 65535
_LONGEST_POST = 1 << 16


class PageServer(ThreadingTCPServer):
    """Serves one page from memory, and no file. Port 0 takes any free one."""

    daemon_threads = True
    may_be_framed = True

    def __init__(self, page: str, port: int = 0, *, option: str = "port") -> None:
        self.page = page.encode()
        self.listener = listen(port=port, option=option)
        self.url, self.socket = self.listener.url, self.listener.socket
        BaseServer.__init__(self, self.socket.getsockname(), _Handler)  # it is bound already

    def answer(self, path: str) -> tuple[str, bytes] | None:
        """The type and the content at a path, if there is any."""
        return ("text/html; charset=utf-8", self.page) if path == "/" else None

    def take(self, path: str, message: bytes) -> tuple[str, bytes] | None:
        """The same for what a page posts. It raises ValueError if that makes no sense."""
        return None


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    protocol_version = "HTTP/1.1"  # a live page asks many times a second, on one connection
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab that was closed while loading
            super().handle()

    def do_GET(self) -> None:
        self._reply(self.server.answer)

    def do_POST(self) -> None:
        try:
            self._reply(lambda path: self.server.take(path, self._message()))
        except ValueError:
            self.send_error(HTTPStatus.BAD_REQUEST)

    def _message(self) -> bytes:
        length = int(self.headers.get("Content-Length", ""))
        # No form has this type, and another site's script may not send it.
        if not 0 <= length <= _LONGEST_POST or self.headers["Content-Type"] != "application/json":
            raise ValueError("this is not from the page")
        return self.rfile.read(length)

    def _reply(self, answer_at: Callable[[str], tuple[str, bytes] | None]) -> None:
        if self.server.listener.refusal(self.headers.get("Host", ""), self.headers.get("Origin")):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif (answer := answer_at(self.path.partition("?")[0])) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            kind, content = answer
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Cache-Control", "no-store")
            if not self.server.may_be_framed:
                self.send_header("X-Frame-Options", "DENY")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are no news to the person who is making them."""


def check_port(port: int) -> None:
    if not 0 <= port <= _LAST_PORT:
        raise JostleError(f"{arg('port', port)} is no port; give 1 to {_LAST_PORT}, or 0 for any")


def announce(url: str) -> None:
    print(f"showing at {url} (Ctrl+C stops it)", file=sys.stderr, flush=True)


def open_in_browser(url: str) -> None:
    """Ask for the page to be shown, where there is a screen to show it on."""
    has_screen = sys.platform in ("win32", "darwin") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )
    if has_screen:  # without one, Python would start a text browser in this terminal
        # Some browsers' commands return only when their window closes.
        opener = threading.Thread(target=webbrowser.open, args=(url,), daemon=True)
        opener.start()
        opener.join(timeout=2.0)
