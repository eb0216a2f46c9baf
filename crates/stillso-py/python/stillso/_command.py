"""How does the engine start another copy of the command, as it does to run jq?

Through this interpreter and this copy of the package. The child has no environment, and imports nothing from the
working folder, which `python -m stillso` would. Import this module only where the engine is needed: a client of a
server runs without the native module.
"""

import os
import sys

try:
    import stillso._native as native
except ImportError as cause:
    from stillso.errors import InvalidConfigError

    raise InvalidConfigError(
        "a local store needs the native module, which is missing or does not load here",
        "Install Stillso's wheel for this platform. To use a server, set STILLSO_STORE to its URL, and STILLSO_KEY.",
    ) from cause

__all__ = ["native"]

_START = "import sys; sys.path.append(sys.argv.pop(1)); from stillso.__main__ import main; main()"

native.set_command(sys.executable or "python3", ["-I", "-S", "-c", _START, os.path.dirname(os.path.dirname(__file__))])
