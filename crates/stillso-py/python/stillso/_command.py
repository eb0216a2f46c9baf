"""How does the engine start another copy of the command, as it does to run jq?

Through this interpreter and this copy of the package. The child has no environment, and imports nothing from the
working folder, which `python -m stillso` would.
"""

import os
import sys

from stillso import _native as native

__all__ = ["native"]

_START = "import sys; sys.path.append(sys.argv.pop(1)); from stillso.__main__ import main; main()"

native.set_command(sys.executable or "python3", ["-I", "-S", "-c", _START, os.path.dirname(os.path.dirname(__file__))])
