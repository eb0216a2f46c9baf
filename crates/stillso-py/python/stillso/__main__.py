"""The `stillso` command."""

import signal
import sys

from stillso._command import native


def main() -> None:
    # Python's handler would wait for the native call to return, so Ctrl-C would do nothing.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(native.run(["stillso", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
