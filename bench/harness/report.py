"""What does a part report, and when is a target met?

A ratio is made only of figures from one run of one part. A target is missed if Stillso gave a wrong answer while
it was timed, however fast it was.
"""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .timing import Timing

Cell = str | int | float
RULES = {"at most": operator.le, "under": operator.lt, "at least": operator.ge, "over": operator.gt}
TIMING_COLUMNS = ["p50 ms", "p99 ms", "CPU ms", "Calls"]


@dataclass
class Table:
    columns: list[str]
    rows: list[list[Cell]]


@dataclass
class Target:
    name: str
    rule: str
    bound: float
    measured: float
    by_cpu: float | None = None
    wrong: int = 0
    unit: str = "×"

    @property
    def verdict(self) -> str:
        if self.wrong:
            return f"**missed**: {self.wrong} wrong answers"
        return "met" if RULES[self.rule](self.measured, self.bound) else "**missed**"


@dataclass
class Report:
    tables: list[Table]
    targets: list[Target] = field(default_factory=list)


def ratio(name: str, above: Timing, below: Timing, rule: str, bound: float) -> Target:
    """A target for the ratio of two medians."""
    by_cpu = above.cpu / below.cpu if below.cpu > 0 else None
    return Target(name, rule, bound, above.p50 / below.p50, by_cpu, above.wrong + below.wrong)


def cells(timing: Timing) -> list[Cell]:
    calls = f"{timing.calls} ({timing.wrong} wrong)" if timing.wrong else timing.calls
    return [timing.p50, timing.p99, timing.cpu, calls]


def timings_table(heading: str, timings: Mapping[str, Timing]) -> Table:
    return Table([heading, *TIMING_COLUMNS], [[name, *cells(timing)] for name, timing in timings.items()])


def targets_table(targets: Sequence[Target]) -> Table:
    def row(target: Target) -> list[Cell]:
        by_cpu = "" if target.by_cpu is None else shown(target.by_cpu) + target.unit
        bound = f"{target.rule} {target.bound:g}{target.unit}"
        return [target.name, bound, shown(target.measured) + target.unit, by_cpu, target.verdict]

    return Table(["What", "Target", "Measured", "By CPU time", "Verdict"], [row(target) for target in targets])


def shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    decimals = 0 if isinstance(cell, int) or cell >= 100 else 1 if cell >= 10 else 2
    return f"{cell:,.{decimals}f}"


def markdown(table: Table) -> str:
    """Padded, so that it reads well in a terminal too."""
    lines = [table.columns, *([shown(cell) for cell in row] for row in table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(not isinstance(row[at], str) for row in table.rows) for at in range(len(widths))]
    lines.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in zip(widths, numeric, strict=True)])

    def padded(line: list[str]) -> str:
        fields = zip(line, widths, numeric, strict=True)
        return " | ".join(text.rjust(width) if right else text.ljust(width) for text, width, right in fields)

    return "\n".join(f"| {padded(line)} |" for line in lines)
