"""The programs that the wheel installs."""

import os
import signal
import sys

from . import _native


def main() -> int:
    """`cuesta`"""
    # Python would only note a Ctrl-C, and handle it when the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command([os.path.abspath(sys.argv[0]), *sys.argv[1:]])


def editor() -> int:
    """`cuesta-editor`, which opens no console on Windows."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.editor(sys.argv[1] if len(sys.argv) > 1 else None)
