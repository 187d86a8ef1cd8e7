"""Listens to TextTestResult, which unittest's runner and Django's both use."""

import os
import re
import sys

from .report import Report, quietly

START = os.getcwd()
STATUSES = {
    "startTest": "started",
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}


def in_module(module, names):
    file = getattr(sys.modules.get(module), "__file__", None)
    return {"file": file and os.path.join(START, file), "group": module, "names": names}


def unloaded(module, output):
    """A module that could not be imported. The loader may give only the last part of its name."""
    endings = ["/" + module.replace(".", "/") + ending for ending in (".py", "/__init__.py")]
    traced = [file for file in re.findall(r'File "(.*?)"', output) if file.endswith(tuple(endings))]
    files = traced + [os.path.join(START, entry) + ending for entry in sys.path for ending in endings]
    return {"file": next(filter(os.path.isfile, files), None), "group": module, "names": []}


def fixture_owner(description):
    """From a text such as "setUpClass (tests.test_sum.SumTest)"."""
    fixture, owner = re.match(r"(\w+) \((.*)\)", description).groups()
    if fixture.endswith("Module"):
        return in_module(owner, [])
    module, _, name = owner.rpartition(".")
    return in_module(module, [name])


def describe(test, output):
    kind = type(test)
    if kind.__name__ == "_ErrorHolder":
        return fixture_owner(test.description)
    if kind.__module__ == "unittest.loader":
        return unloaded(test._testMethodName, output)
    if hasattr(test, "_dt_test"):
        file = test._dt_test.filename
        return {"file": file and os.path.join(START, file), "names": [test._dt_test.name], "isInline": True}
    if hasattr(test, "_testFunc"):
        return in_module(test._testFunc.__module__, [test._testFunc.__name__])
    return in_module(kind.__module__, [kind.__qualname__, test._testMethodName])


class Run:
    def __init__(self, report):
        self.report = report
        self.test = None
        self.id = 0
        self.has_failed = False

    def add(self, test, status, output):
        # A subtest counts as its test, because one that passes is not always named.
        test = test.test_case if type(test).__name__ == "_SubTest" else test
        if test is not self.test or status == "started":
            self.test, self.id, self.has_failed = test, self.id + 1, False
        if not self.has_failed:
            self.has_failed = status == "failed"
            self.report.add({"id": self.id, **describe(test, output)}, status, output)


runs = {}


@quietly
def begin(result):
    report = Report.begin()
    if report:
        runs[id(result)] = Run(report)


def end(result):
    if id(result) in runs:
        runs.pop(id(result)).report.end()


def listener(method):
    @quietly
    def listen(result, test, *details, **_):
        if id(result) not in runs or (method == "addSubTest" and details[1] is None):
            return
        output = "It passed, but is marked as an expected failure." if method == "addUnexpectedSuccess" else ""
        if method in ("addFailure", "addError", "addSubTest"):
            subject = details[0] if method == "addSubTest" else test
            latest = result.failures[-1:] + result.errors[-1:]
            output = "".join(entry[1] for entry in latest if entry[0] is subject)
        runs[id(result)].add(test, STATUSES[method], output)

    return listen


def follow(kind, method, listen):
    own = vars(kind).get(method)

    def followed(self, *args, **kwargs):
        # A class with several bases may have another method next in line.
        value = own(self, *args, **kwargs) if own else getattr(super(kind, self), method)(*args, **kwargs)
        listen(self, *args, **kwargs)
        return value

    setattr(kind, method, followed)


def attach(runner_module):
    kind = runner_module.TextTestResult
    follow(kind, "startTestRun", begin)
    follow(kind, "stopTestRun", end)
    for method in STATUSES:
        follow(kind, method, listener(method))
