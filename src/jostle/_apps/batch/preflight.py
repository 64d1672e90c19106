"""What every job shares is tried once before any starts, so that a mistake costs one line."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from jostle._api.retargeting import check_arguments, check_method
from jostle._apps.batch.inputs import loaded_body, loaded_set, packed
from jostle._apps.batch.jobs import Input, Reference, Setup
from jostle._apps.batch.wrinkles import wrinkles_for
from jostle._cloth.preflight import check_holds_wrinkles
from jostle._core.character import humanoid_of
from jostle._core.errors import JostleError, arg, map_writer, warn
from jostle._io.save import check_format


def try_setup(setup: Setup) -> dict[str, list[Reference]]:
    """Raises what every job would. Returns the side files of each body and set, by its name."""
    options = setup.options
    _check_options(setup)
    sides: dict[str, list[Reference]] = {}
    bodies, used = {}, set()
    for given in filter(None, (*setup.characters, setup.source_body)):
        body, fitting = loaded_body(given, setup.character_maps, sides.setdefault(given.name, []))
        humanoid_of(body)
        used.add(fitting)
        bodies[given.name] = body
    for index, each in enumerate(setup.character_maps):
        if index not in used:
            raise JostleError(
                f"{each.name}: it fits no character that lacks a map; leave it out, or "
                f"write one with {map_writer()}"
            )
    for given in setup.world:
        loaded_set(given, sides.setdefault(given.name, []))
    check_method(options.method, world=setup.world and not options.with_world)
    performer = None if setup.source_body is None else bodies[setup.source_body.name]
    for body in (bodies[each.name] for each in setup.characters):
        check_arguments(
            body,
            body,
            options.method,
            options.fps,
            performer,
            setup.edits,
        )
        name = arg("format", options.suffix[1:])
        stand_in = Path(f"{name}{options.suffix}")
        try:
            check_format(
                body,
                stand_in,
                animation_only=options.animation_only,
                key_error_mm=options.key_error_mm,
                with_world=options.with_world,
            )
            if options.wrinkles:
                check_holds_wrinkles(stand_in, animation_only=options.animation_only)
        except JostleError as error:
            text = str(error).replace(str(stand_in), name)
            raise JostleError(text.replace("end the name with", f"give {arg('format')}")) from None
        if options.wrinkles:
            wrinkles_for(body, setup)
    _check_files(setup)
    if options.suffix == ".vrm":
        warn(f"VRM players ignore the clips in a .vrm; give {arg('format', 'vrma')} for those")
    return sides


def packed_setup(setup: Setup, sides: Mapping[str, list[Reference]]) -> Setup:
    """With the bytes of every file in it, for workers on other machines."""

    def pack(given: Input) -> Input:
        return packed(given.name, sides.get(given.name, ()), setup.options.allow_outside)

    return replace(
        setup,
        characters=tuple(map(pack, setup.characters)),
        source_body=setup.source_body and pack(setup.source_body),
        world=tuple(map(pack, setup.world)),
        maps=tuple(map(pack, setup.maps)),
        character_maps=tuple(map(pack, setup.character_maps)),
        edits=setup.edits and pack(setup.edits),
        layout=setup.layout and pack(setup.layout),
        wrinkle_spec=setup.wrinkle_spec and pack(setup.wrinkle_spec),
        limits=setup.limits and pack(setup.limits),
    )


def _check_options(setup: Setup) -> None:
    options = setup.options
    if not 0 <= options.start < math.inf:
        raise JostleError(f"{arg('start', options.start)} is not a time in a clip; give 0 or more")
    if options.end is not None and not options.end > options.start:
        raise JostleError(
            f"{arg('end', options.end)} is not after {arg('start', options.start)}; raise it"
        )
    if not setup.timeout_s > 0:
        raise JostleError(
            f"{arg('timeout', setup.timeout_s)}: no job could finish; give more than 0"
        )
    if setup.limits is not None and not options.check:
        raise JostleError(
            f"{arg('limits', setup.limits.name)}: nothing is checked; add {arg('check', True)}"
        )


def _check_files(setup: Setup) -> None:
    """pydantic is slow to import, so each reader is imported only for a file of its kind."""
    for each in setup.maps:
        from jostle._io.map_file import check_map

        check_map(each.name)
    if setup.layout is not None:
        from jostle._io.arrays.positions import chosen_layout

        chosen_layout(setup.layout.name)
    if setup.edits is not None:
        from jostle._io.edits_file import read_edits

        read_edits(setup.edits.name)
    if setup.limits is not None:
        from jostle._judge.check.limits import read_limits

        read_limits(setup.limits.name)
