"""Sphinx, from Debian's sphinxsearch, with a real-time index."""

import shutil
from string import Template

from localcluster import Process, free_port, wait_until

from .system import FILES, System


class Sphinx(System):
    name = "sphinx"

    @classmethod
    def installed(cls) -> bool:
        return shutil.which("searchd") is not None

    def load(self) -> float:
        self.address = f"127.0.0.1:{free_port()}"
        config = self.directory / "sphinx.conf"
        config.write_text(Template((FILES / "sphinx.conf").read_text()).substitute(vars(self)))
        self._server = Process(["searchd", "--nodetach", "--config", config], self.directory / "sphinx.log")
        self.resources.callback(self._server.kill)
        wait_until(lambda: "accepting connections" in self._server.log(), "Sphinx to start")
        return float(self.run("fill")["seconds"])

    def memory(self) -> int:
        return self._server.memory()
