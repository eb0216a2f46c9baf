"""What users are handed: the generated files, the examples and the wheel."""

import json
import os
import re
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from running import Home, Server

ROOT = Path(__file__).parents[2]


def python(home: Home, *args: str | Path, program: str | Path = sys.executable) -> str:
    env = {name: value for name, value in home.env.items() if name != "PYTHONPATH"} | {"STILLSO_BIN": str(home.binary)}
    ran = subprocess.run([program, *args], env=env, cwd=home.path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_the_generated_files_are_current(home: Home) -> None:
    python(home, ROOT / "clients/generate", "--check")


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_an_example_prints_what_it_says(example: Path, home: Home) -> None:
    promised = re.search(r'It prints:\n\n(.*?)"""', example.read_text(encoding="utf-8"), re.DOTALL)
    assert promised and python(home, example) == promised[1]


def test_the_wheel_does_the_main_job_in_a_fresh_environment(home: Home, tmp_path: Path) -> None:
    """STILLSO_WHEEL names the wheel. By default, it is the newest in target/wheels."""
    built = max(ROOT.glob("target/wheels/stillso-*.whl"), key=os.path.getmtime, default=None)
    wheel = os.environ.get("STILLSO_WHEEL") or built
    assert wheel, "run `maturin build --profile dev`, or set STILLSO_WHEEL"
    venv.create(tmp_path / "venv")
    fresh = tmp_path / "venv/bin/python"
    python(home, "-m", "pip", "--python", fresh, "install", "--no-index", Path(wheel).resolve())

    installed = Home(fresh.with_name("stillso"), home.path)
    installed.run("remember", "We use Redux for state management.")
    switch = "import stillso; stillso.Memory().remember('We switched from Redux to Zustand.'); print(stillso.__file__)"
    assert python(home, "-c", switch, program=fresh).startswith(str(tmp_path))
    assert (
        json.loads(installed.run("recall", "--json", "what do we use for state?"))["results"][0]["value"] == "Zustand"
    )
    assert subprocess.run([installed.binary, "no-such-command"], capture_output=True).returncode == 2

    with Server(installed) as server:
        file = {"user": "ana", "session": "s", "name": "n.json"}
        server.call("create_artifact", text="[1, 2]", **file)
        assert server.call("jq_artifact", program="add", **file)["results"] == [3]
    with subprocess.Popen(
        [installed.binary, "pipe"], env=home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as pipe:
        os.write(pipe.stdin.fileno(), b'{"op": "facts"}\n')
        assert b"Zustand" in pipe.stdout.readline()
        # A shell's background job, and so its children, ignore Ctrl-C.
        pipe.send_signal(signal.SIGTERM if signal.getsignal(signal.SIGINT) == signal.SIG_IGN else signal.SIGINT)
        assert pipe.wait(120) < 0


def test_the_npm_package_does_the_main_job_outside_the_checkout(home: Home, tmp_path: Path) -> None:
    app = tmp_path / "app"
    app.mkdir()
    (app / "package.json").write_text('{"type": "module"}')
    subprocess.run(["npm", "pack", "--silent", "--pack-destination", app], cwd=ROOT / "clients/typescript", check=True)
    subprocess.run(["npm", "install", "--silent", "--offline", *app.glob("*.tgz")], cwd=app, check=True)
    (app / "main.js").write_text("""
        import { Memory } from "stillso";
        const memory = new Memory({ user: "ana" });
        await memory.remember({ text: "We use Redux for state management." });
        await memory.remember({ text: "We switched from Redux to Zustand." });
        console.log((await memory.recall({ query: "what do we use for state?" })).results[0].value);
    """)
    with Server(home) as server:
        env = os.environ | {"STILLSO_STORE": server.url, "STILLSO_KEY": server.key}
        assert subprocess.check_output(["node", "main.js"], cwd=app, env=env, text=True) == "Zustand\n"


@pytest.mark.skipif(not os.environ.get("STILLSO_TEST_INSTALL"), reason="it takes a whole build; .ci/full runs it")
def test_cargo_install_from_a_clone_does_the_main_job(home: Home, tmp_path: Path) -> None:
    clone, root = tmp_path / "clone", tmp_path / "installed"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    # The dependencies' builds are reused. Cargo would take the checkout's own crates for the clone's too.
    subprocess.run(["cargo", "clean", "--quiet", "--release", "--workspace"], cwd=ROOT, check=True)
    install = ["cargo", "install", "--quiet", "--locked", "--git", clone.as_uri(), "stillso-cli", "--root", root]
    subprocess.run([*install, "--target-dir", ROOT / "target"], cwd=tmp_path, check=True)
    installed = Home(root / "bin/stillso", home.path)
    installed.run("remember", "We use Redux for state management.")
    installed.run("remember", "We switched from Redux to Zustand.")
    assert installed.call("recall", query="what do we use for state?")["results"][0]["value"] == "Zustand"
