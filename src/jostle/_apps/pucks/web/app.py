"""The page, its WebSocket, and the clock that plays the match."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import resources

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from jostle._apps.pucks.bodies import STEP_S
from jostle._apps.pucks.replay_file import SUFFIX
from jostle._apps.pucks.web.table import Table
from jostle._core.errors import JostleError

# Stated here, since Windows' registry may call a script plain text, which browsers will not run.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_MOST_CATCH_UP_S = 0.1


class _Room:
    """Every open page sees the same match, and any of them may steer it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.pages: set[asyncio.Event] = set()
        self.stirred = asyncio.Event()

    def changed(self) -> None:
        for page in self.pages:
            page.set()

    async def keep_time(self) -> None:
        due_s = time.perf_counter()
        while True:
            if not self.table.running:
                self.stirred.clear()
                await self.stirred.wait()
                due_s = time.perf_counter()
            now_s = time.perf_counter()
            # After a stall the match goes on from where it was, and does not race to catch up.
            due_s = max(due_s, now_s - _MOST_CATCH_UP_S)
            while due_s <= now_s:
                self.table.step()
                due_s += STEP_S / self.table.pace
            self.changed()
            await asyncio.sleep(max(due_s - time.perf_counter(), 0.001))

    async def visit(self, socket: WebSocket) -> None:
        await socket.accept()
        news, complaints = asyncio.Event(), list[str]()
        news.set()
        self.pages.add(news)
        telling = asyncio.create_task(self._tell(socket, news, complaints))
        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                was_running = self.table.running
                try:
                    self.table.take(message.get("text"))
                except JostleError as error:
                    complaints[:] = [str(error)[:300]]
                self.stirred.set()
                if not (was_running and self.table.running):
                    self.changed()
        finally:
            telling.cancel()
            self.pages.remove(news)
            self.table.let_go()
            if not self.pages:
                self.table.pause(True)

    async def _tell(self, socket: WebSocket, news: asyncio.Event, complaints: list[str]) -> None:
        """Only ever the latest state, so that a slow page holds up nobody and misses no event."""
        table, number, seen = self.table, None, 0
        with suppress(WebSocketDisconnect, RuntimeError):
            while await news.wait():
                news.clear()
                messages = [{"type": "error", "text": text} for text in complaints]
                complaints.clear()
                if number != table.number:
                    number, seen = table.number, 0
                    messages.append(table.introduction())
                if state := table.state(seen):
                    seen += len(state["events"])
                    messages.append(state)
                for message in messages:
                    await socket.send_text(json.dumps(message, separators=(",", ":")))


def game_app(table: Table) -> Starlette:
    room = _Room(table)
    files = {each.name: each for each in (resources.files(__package__) / "page").iterdir()}

    async def file(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in files or (kind := _TYPES.get(name.rpartition(".")[2])) is None:
            return PlainTextResponse("There is no such page; the game is at /.", 404)
        return Response(files[name].read_bytes(), media_type=kind, headers=_HEADERS)

    async def replay(_: Request) -> Response:
        try:
            data = table.replay()
        except JostleError as error:
            return PlainTextResponse(str(error), 409)
        named = {"Content-Disposition": f'attachment; filename="match{SUFFIX}"'}
        return Response(data, media_type="application/octet-stream", headers=_HEADERS | named)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as tasks:
            clock = tasks.create_task(room.keep_time())
            yield
            clock.cancel()

    routes = [
        Route("/", file),
        Route("/replay", replay),
        WebSocketRoute("/match", room.visit),
        Route("/{name}", file),
    ]
    return Starlette(routes=routes, lifespan=lifespan)
