"""ensure.py [--check] (REQUIREMENT | -r FILE)...

Runs pip only when a requirement is not met yet, so a complete environment needs neither pip nor the
network. With --check it installs nothing.
"""

import re
import subprocess
import sys
from importlib import metadata, util
from pathlib import Path

try:
    from packaging.requirements import Requirement
except ImportError:
    try:
        from pip._vendor.packaging.requirements import Requirement
    except ImportError:
        Requirement = None


def read_file(path):
    for line in path.read_text(encoding="utf-8-sig", errors="replace").replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)#.*|\s--\w.*", "", line).strip()
        nested = re.match(r"(?:-r|--requirement)[\s=]*(.+)", line)
        egg = re.search(r"#egg=([\w.-]+)", line)
        if nested:
            yield from read_file(path.parent / nested.group(1))
        elif egg:
            yield egg.group(1)
        elif re.match(r"\w", line):  # Neither an option nor the project itself, which is on the path already.
            yield line


def requirements(arguments):
    arguments = iter(arguments)
    for argument in arguments:
        yield from read_file(Path(next(arguments))) if argument == "-r" else [argument]


def is_met(line):
    try:
        if Requirement is None:  # Versions and markers cannot be judged.
            return ";" in line or bool(metadata.version(re.match(r"[\w.-]+", line).group()))
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate():
            return True
        return wanted.specifier.contains(metadata.version(wanted.name), prereleases=True)
    except (metadata.PackageNotFoundError, ValueError):
        return False


def main(arguments):
    check_only = arguments[:1] == ["--check"]
    missing = [line for line in requirements(arguments[check_only:]) if not is_met(line)]
    if not missing:
        return 0
    print("Not installed: " + ", ".join(missing), file=sys.stderr, flush=True)
    if check_only:
        return 1
    if util.find_spec("pip") is None:
        subprocess.call([sys.executable, "-m", "ensurepip", "--default-pip"])
    pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--retries", "2"]
    return subprocess.call(pip + arguments)


sys.exit(main(sys.argv[1:]))
