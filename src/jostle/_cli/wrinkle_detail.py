"""The options of `jostle wrinkle` that judge a view, and what `--advise` prints."""

import re
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._api.wrinkles import Wrinkled
    from jostle._cloth.camera import Camera

_SIDES_DEG = {"front": 0.0, "side": 90.0, "left": 90.0, "back": 180.0, "right": -90.0}


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Level of detail")


CameraOption = Annotated[
    str | None,
    _option(
        "VIEW",
        "Show only wrinkles that are worth it from here. Following: front, side, back or "
        "DEG[,ELEVATION]. Fixed: X,Y,Z[,X,Y,Z to look at]. Or the name of a camera in the file.",
    ),
]
DistanceOption = Annotated[
    float | None, _option("M", "Of a following camera. By default, twice the body's height.")
]
FovOption = Annotated[float | None, _option("DEG", "The vertical field of view; 40 by default.")]
SizeOption = Annotated[str | None, _option("WxH", "The picture in pixels; 1920x1080 by default.")]
BudgetOption = Annotated[int | None, _option("N", "The most regions that show at once.")]
ModelOption = Annotated[Path | None, _option("FILE", "From `jostle check --write-model`, edited.")]
AdviseOption = Annotated[
    bool,
    typer.Option(
        "--advise",
        help="Report which regions are worth having, and why.",
        rich_help_panel="Level of detail",
    ),
]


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
