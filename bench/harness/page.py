"""How do results reach bench/README.md?

Only what stands between `<!-- bench:NAME -->` and `<!-- /bench -->` is rewritten.
"""

import re
from pathlib import Path

from . import chart, product
from .parts import PARTS
from .report import Table, markdown, targets_table
from .results import Result

BLOCK = re.compile(r"(<!-- bench:(\w+) -->\n).*?(<!-- /bench -->)", re.DOTALL)
CHART = "benchmarks.svg"


def targets(results: dict[str, Result]) -> str:
    found = [target for part in PARTS if part in results for target in results[part].report.targets]
    return markdown(targets_table(found))


def hardware(results: dict[str, Result]) -> str:
    runs: dict[tuple[str, str, str], list[str]] = {}
    for part in filter(results.__contains__, PARTS):
        runs.setdefault((results[part].machine, results[part].binary, results[part].date), []).append(f"`{part}`")
    columns = ["Parts", "Machine", "Binary's SHA-256", "Date"]
    return markdown(Table(columns, [[", ".join(parts), *run] for run, parts in runs.items()]))


def write(page: Path, results: dict[str, Result]) -> None:
    blocks = {part: "\n\n".join(map(markdown, result.report.tables)) for part, result in results.items()}
    blocks |= {"targets": targets(results), "hardware": hardware(results)}
    if "latency" in results:
        recall, written = results["latency"].report.tables[:2]
        page.with_name(CHART).write_text(chart.svg({"Recall": recall, "Write": written}, product.NAME))
        blocks["chart"] = f"![The median time of a recall and of a write, by system and size]({CHART})"
    page.write_text(BLOCK.sub(lambda m: f"{m[1]}{blocks.get(m[2], 'Not measured.')}\n{m[3]}", page.read_text()))
