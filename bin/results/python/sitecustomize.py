"""Python imports this at its start, from PYTHONPATH. Even Python 2 may, so the syntax is plain."""

import os
import sys


def _start():
    here = os.path.dirname(os.path.abspath(__file__))
    if os.environ.get("AUTORESEARCH_RESULTS") and sys.version_info >= (3, 7):
        import autoresearch_results  # noqa: F401
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]

    # This file hides any other of its name, which must still run.
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", own)


_start()
