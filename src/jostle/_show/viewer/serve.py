"""Showing a page: a server that only this machine can reach, and the user's browser."""

import os
import sys
import threading
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import BaseServer, ThreadingTCPServer

from jostle._show.serving import listen


class PageServer(ThreadingTCPServer):
    """Serves one page from memory, and no file. Port 0 takes any free one."""

    daemon_threads = True

    def __init__(self, page: str, port: int = 0, *, option: str = "port") -> None:
        self.page = page.encode()
        self.listener = listen(port=port, option=option)
        self.url, self.socket = self.listener.url, self.listener.socket
        BaseServer.__init__(self, self.socket.getsockname(), _Handler)  # it is bound already

    def answer(self, path: str) -> tuple[str, bytes] | None:
        """The type and the content at a path, if there is any."""
        return ("text/html; charset=utf-8", self.page) if path == "/" else None


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    protocol_version = "HTTP/1.1"  # a live page asks many times a second, on one connection
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab that was closed while loading
            super().handle()

    def do_GET(self) -> None:
        if self.server.listener.refusal(self.headers.get("Host", ""), self.headers.get("Origin")):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif (answer := self.server.answer(self.path.partition("?")[0])) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            kind, content = answer
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are no news to the person who is making them."""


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
