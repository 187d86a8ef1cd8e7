"""Writes the lines that src/adapters/test-results/records.ts reads."""

import os
import re
from os import write  # Tests may replace what is in `os` with fakes.
from time import monotonic_ns

DIR = os.environ["AUTORESEARCH_RESULTS"]
KEPT_END = 4000


def quietly(function):
    """A fault of ours must never fail the gate."""

    def guarded(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except Exception:
            return None

    return guarded


def restore_environment():
    """A runner that a test starts is not the gate's, so its results must not count."""
    os.environ.pop("AUTORESEARCH_RESULTS", None)
    for variable, folder in (("PYTHONPATH", "python"), ("PATH", "path")):
        own = os.path.join(DIR, folder)
        entries = os.environ.get(variable, "").split(os.pathsep)
        if entries == [own]:
            del os.environ[variable]
        elif own in entries:
            os.environ[variable] = os.pathsep.join(entry for entry in entries if entry != own)


class Report:
    """One run of a runner."""

    current = None

    @classmethod
    def begin(cls):
        """None for a run inside another, as when a test calls pytest.main."""
        if cls.current:
            return None
        cls.current = cls()
        return cls.current

    def __init__(self):
        from json import dumps

        restore_environment()
        self.dumps = dumps
        name = "%d-%d.jsonl" % (monotonic_ns(), os.getpid())
        self.file = os.open(os.path.join(DIR, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def add(self, test, status, output=""):
        """Writes at once, so that a crash loses nothing."""
        if len(output) > 2 * KEPT_END:
            # No word is cut in two, since half of a secret could not be masked.
            output = re.sub(r"(?<!\S)\S*\Z", "", output[:KEPT_END]) + "\n" + re.sub(r"\A\S*", "", output[-KEPT_END:])
        write(self.file, (self.dumps({**test, "status": status, "output": output}) + "\n").encode())

    @quietly
    def end(self):
        Report.current = None
        os.close(self.file)
