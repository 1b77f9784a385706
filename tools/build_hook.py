"""Hatch's hook, which builds the manual into the package."""

import subprocess
import sys

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ManualHook(BuildHookInterface):
    def initialize(self, version, build_data):
        subprocess.run([sys.executable, "-m", "mkdocs", "build"], cwd=self.root, check=True)
        build_data["artifacts"].append("/src/vestigia/web/manual")  # Which git ignores
