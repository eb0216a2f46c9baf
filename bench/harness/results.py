"""Where do figures stay between runs?

In one JSON file. A part replaces its own entry whole, with the machine and the binary that it ran on.
"""

import hashlib
import json
import os
import platform
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from .report import Report, Table, Target


@dataclass
class Result:
    report: Report
    machine: str
    binary: str
    date: str
    seconds: float
    # The one-minute load average just before the run.
    load: float

    @classmethod
    def of(cls, report: Report, binary: Path, seconds: float, load: float) -> "Result":
        digest = hashlib.sha256(binary.read_bytes()).hexdigest()[:8]
        return cls(report, machine(), digest, datetime.now(UTC).date().isoformat(), seconds, load)


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "CPU")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{model} ({platform.machine()}), {cores} cores, {memory:.0f} GiB, Linux, Python {platform.python_version()}"


def read(path: Path) -> dict[str, Result]:
    results = {}
    for part, entry in (json.loads(path.read_text()) if path.exists() else {}).items():
        report = entry.pop("report")
        tables, targets = [Table(**t) for t in report["tables"]], [Target(**t) for t in report["targets"]]
        results[part] = Result(Report(tables, targets), **entry)
    return results


def merge(path: Path, part: str, result: Result) -> None:
    entries = {name: asdict(entry) for name, entry in {**read(path), part: result}.items()}
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps(entries, indent=1))
    draft.replace(path)
