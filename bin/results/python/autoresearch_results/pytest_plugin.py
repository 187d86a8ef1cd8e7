"""A plugin that is registered directly, so that no option of the user's clashes with it and no header names it."""

import os

from pluggy import HookimplMarker

from .report import Report, quietly

hook = HookimplMarker("pytest")


def names_in(nodeid):
    # A parameter may hold "::" too.
    path, _, rest = nodeid.partition("::")
    plain, bracket, parameters = rest.partition("[")
    names = plain.split("::")
    names[-1] += bracket + parameters
    return path, names if rest else []


class Plugin:
    def __init__(self):
        self.report = None
        self.root = ""
        self.ids = {}
        self.failed = set()

    @quietly
    def add(self, nodeid, location, status, output=""):
        if not self.report:
            return
        path, names = names_in(nodeid)
        file = os.path.join(self.root, path)
        if location and not os.path.isfile(file):
            file = os.path.join(self.root, location[0])
        test = {"id": self.ids.setdefault(nodeid, len(self.ids)), "file": file, "group": path, "names": names}
        test["isInline"] = bool(location) and str(location[2]).startswith("[doctest]")
        self.report.add(test, status, output)

    @quietly
    def fail_conftest(self, error):
        file, report = str(error.path), Report.begin()
        report.add({"file": file, "names": []}, "failed", str(error))
        report.end()

    @hook(hookwrapper=True)
    def pytest_load_initial_conftests(self):
        outcome = yield
        if outcome.excinfo:
            self.fail_conftest(outcome.excinfo[1])

    # First, because xdist starts its workers in this hook. They report through this process.
    @hook(tryfirst=True)
    def pytest_sessionstart(self, session):
        config = session.config
        if config.option.collectonly:
            return
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.report = quietly(Report.begin)()
        if self.report:
            # One file that cannot be imported would hide every other test.
            config.option.continue_on_collection_errors = True

    def pytest_unconfigure(self):
        if self.report:
            self.report.end()
            self.report = None

    def pytest_collectreport(self, report):
        if not report.passed:
            self.add(report.nodeid, None, report.outcome, report.longreprtext)

    def pytest_runtest_logstart(self, nodeid, location):
        self.failed.discard(nodeid)
        self.add(nodeid, location, "started")

    def pytest_runtest_logreport(self, report):
        is_subtest = hasattr(report, "context")
        if report.nodeid in self.failed or (is_subtest and not report.failed):
            return
        if report.failed:
            self.failed.add(report.nodeid)
            self.add(report.nodeid, report.location, "failed", report.longreprtext)
        elif report.skipped or hasattr(report, "wasxfail"):
            self.add(report.nodeid, report.location, "skipped")
        elif report.passed and report.when == "call":
            self.add(report.nodeid, report.location, "passed")


def attach(config_module):
    manager = config_module.PytestPluginManager
    original = manager.__init__

    def __init__(self, *args, **kwargs):
        original(self, *args, **kwargs)
        quietly(self.register)(Plugin(), "autoresearch-results")

    manager.__init__ = __init__
