"""The manual is true: its examples print what it shows, and its links lead somewhere.

A page's `console` blocks run in order on one fresh store, and so do its `python` blocks. A line `…` stands for output
that is cut. To rewrite the commands' output in place: STILLSO_REWRITE_DOCS=1 pytest tests/test_manual.py -k commands
"""

import ast
import os
import re
import subprocess
import sys
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path

import pytest
from running import Home

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), ROOT / "reader/README.md", ROOT / "bench/README.md", *ROOT.glob("docs/**/*.md")])
REWRITE = bool(os.environ.get("STILLSO_REWRITE_DOCS"))

CONSOLE = re.compile(r"(?<=^```console\n).*?(?=^```)", re.DOTALL | re.MULTILINE)
# A block that needs a provider or a server comes after `<!-- not run: WHY -->`.
PYTHON = re.compile(r"^(<!-- not run: [^\n]*\n)?```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
CUT = "…"
# Only a command that is shown to fail, or to answer no, may exit with 1.
REFUSAL = re.compile(r"error\[|(ok|found|safe) +no$|No such key")
# What differs from run to run, or from one machine to another.
VARIES = {
    "<id>": r"\b[0-9a-f]{16}(?=-\d)",
    "<hash>": r"\b[0-9a-f]{16,}\b",
    "<date>": r"\b\d{4}-\d\d-\d\d",
    "<time>": r"(?<!\d)\d\d:\d\d(:\d\d(\.\d+)?)?",
    "<path>": r"(?m)(?<=^models   ).+",
    "<score>": r"\b\d\.\d{3}\b",
}


def read(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def name(page: Path) -> str:
    return page.relative_to(ROOT).as_posix()


def pages_with(blocks: re.Pattern[str]) -> list[Path]:
    return [page for page in PAGES if blocks.search(read(page))]


def goes_on(command: str) -> bool:
    parsed = subprocess.run(["bash", "-n"], input=command, text=True, capture_output=True)
    return command.endswith("\\") or bool(parsed.stderr)


def steps(block: str) -> list[tuple[str, list[str]]]:
    """Each command, with the lines shown under it."""
    found = []
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        lines, size = step.splitlines(), 1
        while size < len(lines) and goes_on("\n".join(lines[:size])):
            size += 1
        found.append(("\n".join(lines[:size]), lines[size:]))
    return found


def normalised(lines: list[str]) -> str:
    text = "".join(f"{line}\n" for line in lines)
    for placeholder, pattern in VARIES.items():
        text = re.sub(pattern, placeholder, text)
    return text


def between_cuts(shown: list[str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for line in shown:
        if line.strip() == CUT:
            parts.append([])
        else:
            parts[-1].append(line)
    return parts


def matches(shown: list[str], printed: list[str]) -> bool:
    pattern = r"(?:.*\n)+".join(re.escape(normalised(part)) for part in between_cuts(shown))
    return re.fullmatch(pattern, normalised(printed)) is not None


def recut(shown: list[str], printed: list[str]) -> list[str]:
    """The printed lines, cut as the shown ones are: as many at each end, and between cuts those that are most alike."""
    head, *parts = between_cuts(shown)
    if not parts or len(printed) < len(shown):
        return printed
    cuts = [line for line in shown if line.strip() == CUT]
    lines, start = printed[: len(head)], len(head)
    for cut, part in zip(cuts[:-1], parts[:-1], strict=True):
        # Each line that is still to be shown, and each cut, needs a printed line.
        last = len(printed) - (len(shown) - len(lines) - 1)
        likeness = {
            at: SequenceMatcher(None, normalised(part), normalised(printed[at : at + len(part)])).ratio()
            for at in range(start + 1, last + 1)
        }
        best = max(likeness, key=likeness.__getitem__)
        start = best + len(part)
        lines += [cut, *printed[best:start]]
    return [*lines, cuts[-1], *printed[len(printed) - len(parts[-1]) :]]


@pytest.fixture
def shell(home: Home, tmp_path: Path) -> Callable[[str], tuple[int, list[str]]]:
    """Gives a command's status, and the lines that a terminal would show, with names in place of this run's paths."""
    work = tmp_path / "work"
    (work / "bin").mkdir(parents=True)
    (work / "bin/stillso").symlink_to(home.binary)
    (work / "examples").symlink_to(ROOT / "examples")
    env = home.env | {"PATH": f"{work / 'bin'}{os.pathsep}{os.environ['PATH']}", "CLAUDE_CONFIG_DIR": str(work)}
    paths = {str(home.binary): "stillso", str(home.path): "$STILLSO_HOME", str(work): ".", f"{Path.home()}/": "~/"}

    def run(command: str) -> tuple[int, list[str]]:
        # Variables that one command sets are there for the next.
        script = f"set -a; [ ! -f .variables ] || . ./.variables\n{command}\ncode=$?; export -p >.variables; exit $code"
        ran = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            env=env,
            cwd=work,
            encoding="utf-8",
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=300,
        )
        printed = ran.stdout
        for path, stand_in in paths.items():
            printed = printed.replace(path, stand_in)
        return ran.returncode, [line.rstrip() for line in printed.splitlines()]

    return run


@pytest.mark.parametrize("page", pages_with(CONSOLE), ids=name)
def test_the_commands_print_what_is_shown(page: Path, shell: Callable[[str], tuple[int, list[str]]]) -> None:
    def as_it_runs(block: re.Match[str]) -> str:
        lines = []
        for command, shown in steps(block[0]):
            status, printed = shell(command)
            # This goes by the page as it was, so a rewrite cannot make a new failure look meant.
            meant = 1 if any(map(REFUSAL.match, shown)) else 0
            assert status == meant, "\n".join([f"$ {command}", *printed])
            lines += [f"$ {command}", *(shown if matches(shown, printed) else recut(shown, printed))]
        return "".join(f"{line}\n" for line in lines)

    true = CONSOLE.sub(as_it_runs, read(page))
    if REWRITE:
        page.write_text(true, encoding="utf-8")
    assert read(page) == true, f"{name(page)} is out of date. To rewrite it, set STILLSO_REWRITE_DOCS=1."


@pytest.mark.parametrize("page", pages_with(PYTHON), ids=name)
def test_the_python_prints_what_its_comments_say(page: Path, home: Home, tmp_path: Path) -> None:
    """It needs the package to be installed. A block that is not run must still parse."""
    blocks = PYTHON.findall(read(page))
    for _, code in blocks:
        ast.parse(code)
    program = "\n".join(code for not_run, code in blocks if not not_run)
    ran = subprocess.run(
        [sys.executable, "-c", program], env=home.env, cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.splitlines() == re.findall(r"^ *print\(.*\)  # (.*)", program, re.MULTILINE)


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", read(page), flags=re.DOTALL), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page: Path) -> None:
    def leads_somewhere(link: str) -> bool:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return "://" in link or (target.exists() and (not anchor or anchor in anchors(target)))

    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    assert [link for link in re.findall(r"\]\(([^)\s]+)", prose) if not leads_somewhere(link)] == []


def test_a_cut_hides_only_whole_lines_and_survives_a_rewrite() -> None:
    shown = ["first", CUT, "value: old", CUT, "last"]
    printed = ["first", "a", "b", "value: new", "c", "last"]
    assert not matches(shown, printed) and not matches(["first"], printed)
    assert recut(shown, printed) == ["first", CUT, "value: new", CUT, "last"]
    assert matches(recut(shown, printed), printed)
