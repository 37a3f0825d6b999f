"""What differs between a wheel and an editable install."""

from compileall import compile_dir
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            # It reads the checkout's proofs/, so it gets no copy that could go stale. Installers compile a wheel's
            # modules but not a checkout's, and where Python may not cache bytecode that doubles the time of `prove`.
            compile_dir(Path(self.root, "verify"), quiet=2)
        else:
            build_data["force_include"]["proofs"] = "verify/proofs"
