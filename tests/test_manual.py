"""The manual is true: its `console` blocks run, in order, on one fresh store a page, and its links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from running import Home

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", ROOT / "reader/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# Ids, hashes, dates and paths differ from run to run.
VARIES = re.compile(r"[0-9a-f]{8}|\d{4}-\d\d|…|\.\.\.|/")


def goes_on(command):
    return (
        command.endswith("\\") or subprocess.run(["bash", "-n"], input=command, text=True, capture_output=True).stderr
    )


def transcript(page):
    """Each command, with the lines shown under it."""
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            lines, size = step.splitlines(), 1
            while size < len(lines) and goes_on("\n".join(lines[:size])):
                size += 1
            yield "\n".join(lines[:size]), lines[size:]


@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda p: p.stem)
def test_the_commands_print_what_is_shown(page: Path, home: Home, tmp_path: Path):
    work = tmp_path / "work"
    (work / "bin").mkdir(parents=True)
    (work / "bin/stillso").symlink_to(home.binary)
    (work / "examples").symlink_to(ROOT / "examples")
    env = home.env | {"PATH": f"{work / 'bin'}{os.pathsep}{os.environ['PATH']}", "CLAUDE_CONFIG_DIR": str(work)}
    for command, shown in transcript(page):
        # Variables that one command sets are there for the next.
        script = f"set -a; [ ! -f .variables ] || . ./.variables\n{command}\ncode=$?; export -p >.variables; exit $code"
        ran = subprocess.run(
            ["bash", "-c", script], env=env, cwd=work, text=True, input="", capture_output=True, timeout=300
        )
        printed = " ".join((ran.stdout + ran.stderr).split())
        assert ran.returncode == 0 or shown, f"{command}\n{printed}"
        for line in shown:
            assert VARIES.search(line) or " ".join(line.split()) in printed, f"{command}\n{ran.stdout}{ran.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page: Path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = [target for target in re.findall(r"\]\(([^)#\s]+)", prose) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []
