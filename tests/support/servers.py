"""A web application served beside a test."""

import threading
from contextlib import contextmanager

from jostle._show.serving import _server


@contextmanager
def running(app, listener):
    """Serve from a thread for the length of a block, which is given the address."""
    server = _server(app, listener)
    thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)
    with listener.socket:
        url = listener.url
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
