"""Listens to pytest and unittest once they are imported. Any other Python process pays only for this file."""

import sys

from . import report

WATCHED = {"_pytest.config": "pytest_plugin", "unittest.runner": "unittest_result"}


@report.quietly
def attach(module):
    name = WATCHED[module.__name__]
    getattr(__import__(__name__, fromlist=[name]), name).attach(module)


class Loader:
    def __init__(self, real):
        self.real = real

    def __getattr__(self, name):
        return getattr(self.real, name)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self.real
        self.real.exec_module(module)
        attach(module)


class Finder:
    def find_spec(self, name, path=None, target=None):
        if name not in WATCHED:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec and spec.loader:
                spec.loader = Loader(spec.loader)
                return spec
        return None


sys.meta_path.insert(0, Finder())
for loaded in WATCHED.keys() & sys.modules.keys():
    attach(sys.modules[loaded])
