"""The study over HTTP. A participant's key, or the researcher's token, comes as a bearer token."""

import hmac
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from pydantic import Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route, Router

from jostle._apps.study.analysis.annotating import export_of
from jostle._apps.study.server.hosting import Hosted
from jostle._apps.study.server.pages import Html, page
from jostle._apps.study.server.replies import Refused, Reply, Sent
from jostle._apps.study.server.researcher import preview_pass, progress_of
from jostle._apps.study.server.screens import Json
from jostle._apps.study.store.export import answers_csv, participants_csv
from jostle._apps.study.store.records import Identity
from jostle._core.errors import JostleError

_MAX_BODY_BYTES = 1 << 20
_KEY = re.compile(r"[0-9a-f]{32,128}")
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "strict-origin",  # the page's address holds a Prolific ID
    "X-Content-Type-Options": "nosniff",
}
_Id = Annotated[str, Field(pattern=r"^[\w.@+-][\w.@+ -]{0,99}$")]


class _Arrival(Sent):
    consent: bool
    """Without it nothing is stored, and the answer is only whether they have begun before."""
    id: _Id | None = None
    study: _Id | None = None
    session: _Id | None = None
    preview: str | None = None
    slot: int = Field(0, ge=0, le=10**6)


@dataclass(frozen=True)
class _Call:
    bearer: str
    body: bytes
    path: dict[str, Any]
    query: dict[str, str]


_Handler: TypeAlias = Callable[[_Call], Json | Response]


def study_app(
    hosted: Hosted, token: str, *, prefix: str = "", say: Callable[[str], None] = print
) -> Starlette:
    """It answers under `prefix` as well, so a proxy may strip that or not. `say` gets faults."""
    design = hosted.design
    study_page = page("study", design.title, design.language, design.words)
    researcher_page = page("researcher", f"Progress · {design.title}")

    def join(call: _Call) -> Json:
        arrival = _Arrival.model_validate_json(call.body)
        if not _KEY.fullmatch(key := call.bearer):
            raise Refused(401, "unknown", "a key is 32 or more hexadecimal digits")
        identity = Identity(arrival.id, arrival.study, arrival.session)
        if arrival.preview is not None:
            _check(arrival.preview, preview_pass(token), "bad_preview")
            person = hosted.preview(key, arrival.slot) if arrival.consent else None
            person = person or hosted.store.holder_of(key)
        elif arrival.consent:
            person = hosted.join(key, identity)
        elif (person := hosted.resume(key, identity)) is None:
            hosted.check_room()
        return {"state": person and hosted.state(person)}

    def answer(call: _Call) -> Json:
        return hosted.answer(call.bearer, Reply.model_validate_json(call.body))

    def video(call: _Call) -> Response:
        path = hosted.video(call.bearer, call.path["step"], call.path["place"])
        try:
            # No name, date or ETag, by which two trials could be told to be alike.
            return Response(path.read_bytes(), media_type="video/mp4")
        except OSError as error:
            cause = f"it cannot be read ({error.strerror})"
            raise JostleError(f"{path}: {cause}; build the study, and serve it again") from None

    def progress(call: _Call) -> Json:
        _check(call.bearer, token, "bad_token")
        return progress_of(hosted) | {"preview": preview_pass(token)}

    def export(call: _Call) -> Response:
        _check(call.bearer, token, "bad_token")
        if call.query.get("table") == "participants":
            return Response(participants_csv(hosted.store).data, media_type="text/csv")
        table = export_of(hosted.store, hosted.study.path)
        return Response(answers_csv(table).data, media_type="text/csv")

    handlers: list[tuple[str, str, _Handler]] = [
        ("GET", "/", lambda _: _html(study_page)),
        ("GET", "/api/study", lambda _: hosted.front()),
        ("POST", "/api/join", join),
        ("POST", "/api/answer", answer),
        ("GET", "/api/video/{step:int}/{place:int}", video),
        ("GET", "/researcher", lambda _: _html(researcher_page)),
        ("GET", "/api/progress", progress),
        ("GET", "/api/export", export),
    ]
    routes = [_route(method, path, handler, say) for method, path, handler in handlers]
    under: list[Route | Mount] = []
    if prefix:
        under = [
            _route("GET", prefix, lambda _: _html(study_page), say),
            Mount(prefix, Router(routes, redirect_slashes=False)),
        ]
    app = Starlette(routes=[*routes, *under])
    app.router.redirect_slashes = False  # behind a proxy we do not know our own address
    return app


def _route(method: str, path: str, handler: _Handler, say: Callable[[str], None]) -> Route:
    async def endpoint(request: Request) -> Response:
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        try:
            call = _Call(
                bearer, await _body(request), request.path_params, {**request.query_params}
            )
            result = await run_in_threadpool(handler, call)
        except Refused as refusal:
            result = _refusal(refusal)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            result = _refusal(Refused(422, "invalid", f"{place}: {first['msg']}"))
        except JostleError as error:  # such as a full disk: the page keeps the answer, and retries
            say(f"error: {error}")
            result = _refusal(Refused(503, "unavailable"))
        response = result if isinstance(result, Response) else JSONResponse(result)
        response.headers.update(_HEADERS)
        return response

    return Route(path, endpoint, methods=[method])


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MAX_BODY_BYTES:
                raise Refused(413, "invalid", "the request is too large")
    except ClientDisconnect:
        raise Refused(400, "invalid", "the request was cut short") from None
    return bytes(body)


def _check(given: str, secret: str, code: str) -> None:
    if not hmac.compare_digest(given.encode(), secret.encode()):
        raise Refused(401, code)


def _html(content: Html) -> Response:
    return HTMLResponse(content.text, headers={"Content-Security-Policy": content.policy})


def _refusal(refusal: Refused) -> Response:
    return JSONResponse({"error": refusal.code, "detail": str(refusal)}, refusal.status)
