"""The `conebench` command."""

import signal
import sys

from . import _native

# Starts this command again, as a campaign's worker or a cluster's task. `-c` puts the working folder first on the
# module path, where a user's files would hide the standard library's.
RESTART = "import sys; sys.path[:] = filter(None, sys.path); from conebench.__main__ import main; sys.exit(main())"


def main() -> int:
    """Runs the process's command line, and returns the exit status."""
    # Python only notes Ctrl-C, and would act on it when the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    words = ["conebench", *sys.argv[1:]]
    return _native.run_command_line(words, sys.executable, ["-c", RESTART], _native.__file__)


if __name__ == "__main__":
    sys.exit(main())
