"""The options of `jostle wrinkle` that judge a view, and what `--advise` prints."""

import re
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle._cli.declare import option
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._api.wrinkles import Wrinkled
    from jostle._cloth.camera import Camera

_SIDES_DEG = {"front": 0.0, "side": 90.0, "left": 90.0, "back": 180.0, "right": -90.0}


_DETAIL = "Level of detail"


camera_option = option(
    "--camera",
    metavar="VIEW",
    group=_DETAIL,
    help="Show only wrinkles that are worth it from here. Following: front, side, back or "
    "DEG[,ELEVATION]. Fixed: X,Y,Z[,X,Y,Z to look at]. Or the name of a camera in the "
    "file.",
)
distance_option = option(
    "--distance",
    type=float,
    metavar="M",
    group=_DETAIL,
    help="Of a following camera. By default, twice the body's height.",
)
fov_option = option(
    "--fov",
    type=float,
    metavar="DEG",
    group=_DETAIL,
    help="The vertical field of view; 40 by default.",
)
size_option = option(
    "--size", metavar="WxH", group=_DETAIL, help="The picture in pixels; 1920x1080 by default."
)
budget_option = option(
    "--budget", type=int, metavar="N", group=_DETAIL, help="The most regions that show at once."
)
model_option = option(
    "--model",
    type=Path,
    metavar="FILE",
    group=_DETAIL,
    help="From `jostle check --write-model`, edited.",
)
advise_option = option(
    "--advise", is_flag=True, group=_DETAIL, help="Report which regions are worth having, and why."
)


def camera_of(
    view: str | None, distance_m: float | None, fov_deg: float | None, size: str | None
) -> "Camera | None":
    from jostle._cloth.camera import Camera

    given: dict[str, Any] = {"distance_m": distance_m, "fov_deg": fov_deg}
    if size is not None:
        if not (sides := re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", size)):
            raise JostleError(f"--size {size!r} is no size; give pixels such as 1920x1080")
        given["size_px"] = (int(sides[1]), int(sides[2]))
    given = {key: value for key, value in given.items() if value is not None}
    if view is None:
        if given:
            raise JostleError("--distance, --fov and --size describe a camera; give --camera too")
        return None
    try:
        numbers = [_SIDES_DEG[view]] if view in _SIDES_DEG else list(map(float, view.split(",")))
    except ValueError:
        if fov_deg is not None:
            raise JostleError("a camera in the file has its own lens; leave out --fov") from None
        return Camera(name=view, **given)
    if len(numbers) <= 2:
        given.update(zip(("angle_deg", "elevation_deg"), numbers, strict=False))
        return Camera(**given)
    return Camera(position_m=numbers[:3], target_m=numbers[3:] or None, **given)


def advice_json(result: "Wrinkled", model: Path | None) -> dict[str, Any]:
    from jostle._cloth.advice import CAVEAT
    from jostle._judge.perception.model import load_model
    from jostle._judge.perception.wrinkles import bases

    rows = [asdict(row) for row in result.advice]
    return {"advice": rows, "basis": bases(load_model(model).wrinkles), "caveat": CAVEAT}


def print_advice(result: "Wrinkled", view: str) -> None:
    from jostle._cloth.advice import CAVEAT

    width = max(len("region"), *(len(row.region) for row in result.advice))
    for clip, rows in groupby(result.advice, lambda row: row.clip):
        print(f"{clip}, camera {view}")
        print(f"  {'region':<{width}}  verdict   score  shown  vertices  why")
        for row in rows:
            print(
                f"  {row.region:<{width}}  {row.verdict:<8}  {row.score:5.2f}  "
                f"{row.shown_share:5.0%}  {row.vertices:8,}  {row.reason}"
            )
    print(CAVEAT)
