"""The `stillso` command."""

import signal
import sys

from stillso._error import StillsoError


def main() -> None:
    try:
        from stillso._command import native
    except StillsoError as error:
        sys.exit(f"error[{error.code}]: {error.message}\nhint: {error.hint}")
    # Python's handler would wait for the native call to return, so Ctrl-C would do nothing.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(native.run(["stillso", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
