"""isolate.py [FOLDER]...

Gives the checkout in the current folder its own .venv, without the network. Each FOLDER is a project in it.

Run by the caller's interpreter. The new environment sees the checkout's source, then the caller's
packages. Whatever pointed into the user's tree is pointed at the same place in the checkout.
"""

import os
import re
import shlex
import shutil
import sys
import venv
from importlib import metadata
from pathlib import Path

CHECKOUT = Path.cwd()
VENV = CHECKOUT / ".venv"
BIN = VENV / "bin"
SITES = [Path(entry) for entry in sys.path if re.search(r"/(site|dist)-packages$", entry) and os.path.isdir(entry)]
USER_DIR = os.environ["AUTORESEARCH_USER_DIR"].rstrip("/")
SPELLINGS = "|".join(map(re.escape, {USER_DIR, os.path.realpath(USER_DIR)}))
USER_PATH = re.compile(r"""(?<![\w./-])(?:%s)(?=[/'"]|$)""" % SPELLINGS, re.MULTILINE)


def repoint(text):
    def replace(match):
        # The caller's environment often lives inside the user's tree, and stays where it is.
        kept = text.startswith((sys.prefix + "/", str(CHECKOUT) + "/"), match.start())
        return match.group() if kept else str(CHECKOUT)

    return USER_PATH.sub(replace, text)


def repoint_path(path):
    resolved = os.path.realpath(path)
    return repoint(resolved) if repoint(resolved) != resolved else repoint(str(path))


def source_roots():
    # src is listed even when absent, since an agent may create it; Python skips what does not exist.
    roots = []
    for project in [CHECKOUT / folder for folder in sys.argv[1:]] + [CHECKOUT]:
        folders = [project / "src"] + [project / "lib"] * any(project.glob("lib/*/__init__.py"))
        roots += [str(folder) for folder in folders if not (folder / "__init__.py").exists()] + [str(project)]
    return roots


def copy_finders(line, site, own_site):
    """A finder-style editable install keeps its paths in a module, which a repointed copy then shadows."""
    for name in re.findall(r"\b(?:import|from)\s+(\w+)", line):
        module = site / (name + ".py")
        text = module.read_text(errors="surrogateescape") if module.is_file() else ""
        if repoint(text) != text:
            (own_site / module.name).write_text(repoint(text), errors="surrogateescape")


def inherited_lines(own_site):
    """What the caller's .pth files do, as (paths, code): Python reads none in a folder that a .pth file adds."""
    paths, code = [], []
    for site in SITES:
        for pth in sorted(site.glob("[!.]*.pth")):
            for line in pth.read_text(errors="surrogateescape").splitlines():
                if line.startswith(("import ", "import\t")):
                    copy_finders(line, site, own_site)
                    # Namespace packages look for the variable sitedir in the frame that runs them.
                    code.append("import sys; (lambda sitedir: exec(%r, {'sys': sys}))(%r)" % (repoint(line), str(site)))
                elif line.strip() and not line.startswith("#"):
                    paths.append(repoint_path(site / line.rstrip()))
    return paths, code


def write_program(name, text):
    (BIN / name).write_text(text)
    (BIN / name).chmod(0o755)


def write_launchers():
    """The caller's own launchers name the caller's interpreter, and so would import the user's tree."""
    # A shell header, because a #! line cannot hold a space or a long path.
    header = "#!/bin/sh\n'''exec' %s \"$0\" \"$@\"\n' '''\n" % shlex.quote(str(BIN / "python"))
    for distribution in metadata.distributions(path=[str(site) for site in SITES]):
        for entry in distribution.entry_points:
            target = re.match(r"([\w.]+)\s*:\s*([\w.]+)", entry.value)
            if entry.group != "console_scripts" or not target or "/" in entry.name or os.path.lexists(BIN / entry.name):
                continue
            module, function = target.groups()
            body = "import sys\nfrom %s import %s\n" % (module, function.split(".")[0])
            write_program(entry.name, header + body + "if __name__ == '__main__':\n    sys.exit(%s())\n" % function)


def wrap_foreign_pytest(paths):
    """A pytest from pipx or another interpreter ignores this environment, so it is told where the source is."""
    found = shutil.which("pytest")
    if found and not (BIN / "pytest").exists():
        own = shlex.quote(os.pathsep.join(paths))
        command = 'PYTHONPATH=%s"${PYTHONPATH:+:$PYTHONPATH}" exec %s "$@"' % (own, shlex.quote(found))
        write_program("pytest", "#!/bin/sh\n%s\n" % command)


def main():
    if VENV.is_symlink() or VENV.is_file():
        sys.exit(".venv is a file or a link, but each checkout needs its own folder of that name. Stop tracking or copying it.")
    if not (VENV / "pyvenv.cfg").exists() or not (BIN / "python").exists():
        venv.EnvBuilder(symlinks=True, clear=True).create(VENV)
    (VENV / ".gitignore").write_text("*\n")
    own_site = next(VENV.glob("lib/*%d.%d*/site-packages" % sys.version_info[:2]), None)
    if own_site is None:
        return  # Setup rebuilt it on another Python, which cannot use the caller's packages.
    paths, code = inherited_lines(own_site)
    ours = [path for path in paths if (path + "/").startswith(str(CHECKOUT) + "/")]
    ordered = dict.fromkeys(source_roots() + ours + [str(site) for site in SITES] + paths)
    # Read last, so that what setup installs here comes before what the caller has.
    (own_site / "zz_autoresearch.pth").write_text("\n".join([*ordered, *code]) + "\n", errors="surrogateescape")
    write_launchers()
    wrap_foreign_pytest(source_roots() + ours)


main()
