"""The programs that the wheel installs."""

import os
import signal
import sys

from . import _native


def _release_ctrl_c() -> None:
    """Python would only note a Ctrl-C, and handle it when the command has ended."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def main() -> int:
    """`cuesta`"""
    _release_ctrl_c()
    return _native.command([os.path.abspath(sys.argv[0]), *sys.argv[1:]])


def editor() -> int:
    """`cuesta-editor`, which opens no console on Windows."""
    _release_ctrl_c()
    return _native.editor(sys.argv[1] if len(sys.argv) > 1 else None)
