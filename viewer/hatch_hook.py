"""Every build, editable ones included, first bundles the viewer."""

import runpy
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleViewer(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        runpy.run_path(str(Path(self.root, "viewer", "bundle.py")), run_name="__main__")
