"""One HTML file that holds the script, the styles and the data, and asks for nothing else."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from jostle._core.errors import JostleError, arg
from jostle._core.scene import Scene
from jostle._io.html import render_html
from jostle._show.viewer.blobs import Blobs, Json
from jostle._show.viewer.panels import pack_panels
from jostle._show.viewer.values import Exhibit, Figure, Mark, Notes, Panel, Plot

__all__ = ["Exhibit", "Figure", "Mark", "Notes", "Panel", "Plot", "bundle", "gallery", "page"]

MAX_PANELS = 12
_MAX_DATA_BYTES = 400_000_000  # browsers hold no string of over about 512 MB
_BUNDLE = Path(__file__).parent / "bundle"


def page(panels: Sequence[Panel], *, title: str = "jostle", caption: str = "") -> str:
    """A page on which the panels play side by side. It is ASCII, whatever the names in it."""
    return gallery([Exhibit(panels, caption=caption)], title=title)


def gallery(
    exhibits: Sequence[Exhibit], *, title: str, live: int | None = None, play: Json | None = None
) -> str:
    """A page with a tab for each exhibit.

    With `live`, it shows what its server feeds it, and reloads when the feed's `cast` is another.
    With `play` too, it sends the server what the user does; see viewer/src/play.js.
    """
    script, styles = bundle()
    for exhibit in exhibits:
        check_showable(len(exhibit.panels))
    blobs = Blobs()
    packed = [
        {
            "title": exhibit.title,
            "caption": exhibit.caption,
            "start": exhibit.start_s,
            "angle": _angle_deg(exhibit),
            "closeUp": exhibit.close_up,
            "panels": pack_panels(exhibit.panels, blobs),
        }
        for exhibit in exhibits
    ]
    data = json.dumps(
        {"title": title, "exhibits": packed, "live": live, "play": play, "blobs": blobs.texts},
        separators=(",", ":"),
        allow_nan=False,
        default=lambda scalar: scalar.item(),  # numpy's
    )
    if len(data) > _MAX_DATA_BYTES:
        raise JostleError(
            f"the page would take {len(data) // 10**6} MB, and a browser opens about "
            f"{_MAX_DATA_BYTES // 10**6}; show fewer files, or one clip with {arg('clip')}"
        )
    text = render_html(
        __package__,
        "page.html",
        policy=f"default-src 'none'; img-src data:; script-src {policy_source(script)}; "
        f"style-src {policy_source(styles)}" + ("" if live is None else "; connect-src 'self'"),
        title=title,
        styles=styles,
        data=data.replace("<", "\\u003c"),  # so that no name can close the element
        script=script,
    )
    return text.encode("ascii", "xmlcharrefreplace").decode()


def check_showable(count: int) -> None:
    """Raise now what a page of so many panels would, so that long work is not done in vain."""
    bundle()
    if not 1 <= count <= MAX_PANELS:
        raise JostleError(f"{count} files cannot be shown side by side; give 1 to {MAX_PANELS}")


def bundle() -> tuple[str, str]:
    """The page's script and styles."""
    return bundled("viewer.js"), bundled("viewer.css")


def bundled(name: str) -> str:
    """One of the scripts and styles that are built when jostle is installed."""
    try:
        return (_BUNDLE / name).read_text("utf-8")
    except OSError:
        raise JostleError(
            f"{_BUNDLE}: the viewer's script was not built; install jostle again with pip, "
            "or run `python viewer/bundle.py` in a checkout"
        ) from None


def _angle_deg(exhibit: Exhibit) -> float:
    if exhibit.angle_deg is not None:
        return exhibit.angle_deg
    return 0.0 if any(isinstance(panel.character, Scene) for panel in exhibit.panels) else 20.0


def policy_source(text: str) -> str:
    """What lets this inline script or style through a Content-Security-Policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
