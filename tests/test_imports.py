"""No files import each other in a circle. pyproject.toml has the contracts between packages."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count."""
    graph = grimp.build_graph("jostle", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))
