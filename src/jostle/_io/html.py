"""Pages from Jinja templates. Every value is escaped, unless the template marks it `safe`."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def render_html(package: str | None, template: str, /, **values: object) -> str:
    """The template lies in the package's folder, as do the files that it includes."""
    return _environment(package or "jostle").get_template(template).render(values)


@cache
def _environment(package: str) -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
