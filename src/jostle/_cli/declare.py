"""What commands are declared with: click, with sections in the help and the flags for files."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import click

from jostle._core.errors import naming_flags

Decorator: TypeAlias = Callable[[Callable[..., None]], Callable[..., None]]

_SETTINGS = {"show_default": True, "max_content_width": 100}


class Option(click.Option):
    """An option that the help lists under the heading `group`."""

    def __init__(self, *declared: Any, group: str = "Options", **settings: Any) -> None:
        super().__init__(*declared, **settings)
        self.group = group


class Command(click.Command):
    """One that `reads` models takes `--allow-outside`, and one that `writes` takes `--overwrite`.

    One that takes `motions` has `--source-fps`, `--layout` and `--smpl-model`, for arrays.
    Each holds for every file that the command opens, and none of its inputs is ever replaced.
    """

    def __init__(self, name: str, reads: bool, writes: bool, motions: bool, **rest: Any) -> None:
        super().__init__(name, short_help=rest["help"].partition("\n\n")[0], **rest)
        if motions:
            text = "The frames a second of a motion in a .npy or .npz."
            self.params.append(Option(["--source-fps"], type=float, metavar="N", help=text))
            text = "Which joints an array of positions holds: a known layout, or a layout file."
            self.params.append(Option(["--layout"], metavar="NAME", help=text))
            text = "Your SMPL model's .npz, or a folder of them, for the performer's own shape."
            self.params.append(Option(["--smpl-model"], metavar="PATH", help=text))
        if reads:
            text = "Follow a model's references to files outside its folder. Nothing is fetched."
            self.params.append(Option(["--allow-outside"], is_flag=True, help=text))
        if writes:
            text = "Replace files that jostle did not write, or that were edited. Never an input."
            self.params.append(Option(["--overwrite"], is_flag=True, help=text))

    def invoke(self, ctx: click.Context) -> Any:
        ctx.with_resource(naming_flags())
        if "source_fps" in ctx.params:
            from jostle._io.arrays.stated import stating

            ctx.with_resource(stating(*map(ctx.params.pop, ("source_fps", "layout", "smpl_model"))))
        if "allow_outside" in ctx.params:
            from jostle._io.uris import allowing_outside

            ctx.with_resource(allowing_outside(ctx.params.pop("allow_outside")))
        if "overwrite" in ctx.params:
            from jostle._io.atomic import guarding

            ctx.with_resource(guarding(overwrite=ctx.params.pop("overwrite")))
        ctx.params = {k: list(v) if isinstance(v, tuple) else v for k, v in ctx.params.items()}
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for each in self.get_params(ctx):
            if isinstance(each, click.Option) and (row := each.get_help_record(ctx)):
                sections.setdefault(getattr(each, "group", "Options"), []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows, col_max=24)


class Group(click.Group):
    """Commands that the help lists in the order given."""

    def __init__(self, name: str, commands: Any, help: str) -> None:
        super().__init__(name, commands, help=help, short_help=help, context_settings=_SETTINGS)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args and not ctx.resilient_parsing:
            click.echo(ctx.get_help())  # click would use standard error, which a pager misses
            ctx.exit(2)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)  # click would exit with 1, which means that a check failed


def command(
    *, reads: bool = False, writes: bool = False, motions: bool = False
) -> Callable[[Any], Command]:
    """Make a command of a function named `NAME_command`."""
    return click.command(cls=Command, reads=reads, writes=writes, motions=motions)


argument = click.argument
option = partial(click.option, cls=Option)
no_open_option = option("--no-open", is_flag=True, help="Do not start a browser.")


def json_option(help: str = "Print one JSON object.") -> Decorator:
    return option("--json", "as_json", is_flag=True, help=help)


def port_option(default: int) -> Decorator:
    text = "The port; 0 takes a free one."
    return option("--port", type=click.IntRange(0, 65535), default=default, metavar="N", help=text)


def split_commas(*texts: str) -> list[str]:
    """The names in options such as `A,B`."""
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]
