"""`jostle study init`."""

import json
from pathlib import Path

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import show


@command(writes=True)
@argument("template", required=False, metavar="[TEMPLATE]", help="Leave it out to list them.")
@option("--output", "-o", type=Path, metavar="DIR", help="By default, the template's name.")
@option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def init_command(template: str | None, output: Path | None, as_json: bool) -> None:
    """Start a study's folder, with a design to edit."""
    from jostle._apps.study.design.folder import open_study
    from jostle._apps.study.design.plan import counts_of
    from jostle._apps.study.templates import start_study, templates

    if template is None:
        known = templates()
        width = max(map(len, known))
        lines = [f"{name:{width}}  {about}" for name, about in known.items()]
        values: dict[str, object] = {"templates": known}
        lines += ["", "start one with jostle study init TEMPLATE"]
    else:
        path = start_study(template, output or Path(template))
        counts = counts_of(open_study(path).design)
        values = {"design": str(path), **counts._asdict()}
        lines = [
            f"wrote {path}: {counts}",
            f"edit it, then run jostle study build {path.parent} --draft",
        ]
    if as_json:
        print(json.dumps({"version": 1, **values}))
    else:
        show(lines)
