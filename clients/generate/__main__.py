"""Writes the clients' types and methods from the table of operations: `python3 clients/generate [--check]`.

It asks the binary that STILLSO_BIN names, or else target/debug/stillso, for the OpenAPI document.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import to_python
import to_typescript
from table import Table

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = "crates/stillso-py/python/stillso"
FILES = {
    f"{PACKAGE}/types.py": to_python.types,
    f"{PACKAGE}/errors.py": to_python.errors,
    f"{PACKAGE}/_operations.py": to_python.operations,
    "clients/typescript/src/types.ts": to_typescript.types,
    "clients/typescript/src/operations.ts": to_typescript.operations,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    check = parser.parse_args().check
    binary = os.environ.get("STILLSO_BIN") or ROOT / "target/debug/stillso"
    table = Table(json.loads(subprocess.check_output([binary, "openapi"])))
    status = 0
    for name, render in FILES.items():
        path, text = ROOT / name, render(table)
        if not check:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            print(f"{name} is out of date: run `cargo build && python3 clients/generate`", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
