"""What does the table of latencies look like?

Bars of the medians on a logarithmic axis, as the systems are orders of magnitude apart.
"""

import math
from html import escape

from .report import Table, shown

LABELS, PANEL, GAP, ROW, TOP = 170, 270, 70, 20, 44
OURS, THEIRS, INK, GRID = "#0b6e4f", "#9aa5b1", "#1f2933", "#e4e7eb"


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'


def svg(panels: dict[str, Table], ours: str) -> str:
    """Each table's rows are a size, a system and a median, and all have the same sizes and systems."""
    medians = [float(row[2]) for table in panels.values() for row in table.rows]
    low, high = math.floor(math.log10(min(medians) / 1.5)), math.ceil(math.log10(max(medians)))
    rows = next(iter(panels.values())).rows
    sizes = list(dict.fromkeys(row[0] for row in rows))
    tops = [TOP + ROW * at + 12 * sizes.index(row[0]) for at, row in enumerate(rows)]
    bottom, shapes = tops[-1] + ROW, []
    for at, (row, top) in enumerate(zip(rows, tops, strict=True)):
        if at == 0 or rows[at - 1][0] != row[0]:
            shapes.append(text(10, top + 12, shown(row[0]), weight="bold"))
        shapes.append(text(LABELS - 8, top + 12, str(row[1]), "end"))
    shapes.append(text(10, 24, "Facts", weight="bold"))
    for number, (title, table) in enumerate(panels.items()):
        left, decade = LABELS + number * (PANEL + GAP), PANEL / (high - low)
        shapes.append(text(left, 24, f"{title}: median ms, log scale", weight="bold"))
        for power in range(low, high + 1):
            x = left + (power - low) * decade
            shapes.append(f'<path d="M{x:.0f} {TOP - 6}V{bottom}" stroke="{GRID}"/>')
            shapes.append(text(x, bottom + 16, f"{10.0**power:,g}", "middle"))
        for row, top in zip(table.rows, tops, strict=True):
            width, colour = (math.log10(float(row[2])) - low) * decade, OURS if row[1] == ours else THEIRS
            shapes.append(f'<rect x="{left}" y="{top}" width="{width:.0f}" height="{ROW - 5}" fill="{colour}"/>')
            shapes.append(text(left + width + 5, top + 12, shown(row[2])))
    box = f'viewBox="0 0 {LABELS + len(panels) * (PANEL + GAP)} {bottom + 28}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {box} font-family="sans-serif" font-size="12" fill="{INK}">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>\n"])
