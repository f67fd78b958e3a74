"""Heads the traceback of an uncaught exception with a line of its own.

A program that catches an exception, prints its traceback and exits with status 1 would otherwise
look just like one that crashed.
"""

import sys


def _report(kind: "type[BaseException]", error: BaseException, trace: object) -> None:
    # A program that turns tracebacks off raises exceptions as its way of refusing input.
    if getattr(sys, "tracebacklimit", None) != 0:
        print("Uncaught exception:", file=sys.stderr)
    sys.__excepthook__(kind, error, error.__traceback__)


def _run_hidden_module() -> None:
    """Runs the installation's own sitecustomize, which this file hides."""
    sys.path.remove(__file__.rpartition("/")[0])
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


_run_hidden_module()
sys.excepthook = _report
