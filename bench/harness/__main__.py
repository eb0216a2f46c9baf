"""Runs Stillso beside its peers, and says which targets are met. bench/README.md gives the method."""

import argparse
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Collection
from pathlib import Path

from . import page, peer, results
from .child import Failed
from .lab import Lab, say
from .parts import PARTS
from .report import markdown

ROOT = Path(__file__).parents[2]


def names_among(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [] if text == "none" else text.split(",")
        if not set(names) <= set(known):
            raise argparse.ArgumentTypeError(f"choose among {', '.join(known)}, or none")
        return names

    return parse


def existing(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).resolve()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("--only", type=names_among(PARTS), metavar="PARTS", help=f"some of {','.join(PARTS)}")
    add("--binary", type=Path, default=ROOT / "target/release/stillso", help="by default, the release build")
    add("--peers", type=names_among(peer.NAMES), default=[*peer.NAMES], help=f"some of {','.join(peer.NAMES)}, or none")
    add("--large-peers", action="store_true", help="time the peers at 100,000 facts too")
    add("--locomo", type=existing, metavar="FILE", help="LoCoMo, for the part `quality`")
    add("--consolidation", type=existing, metavar="FILE", help="FactConsolidation, for the part `quality`")
    add("--refill", action="store_true", help="fill the stores again, as after a change of format")
    add("--results", type=Path, metavar="FILE", help="by default, results.json in the cache")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--tiny", action="store_true", help="a hundredth of each size, to check the harness")
    output.add_argument("--write-docs", action="store_true", help="put the results into the README; runs only --only")
    args = parser.parse_args()
    if args.only is None:
        args.only = [] if args.write_docs else [*PARTS]
    if args.only and not args.binary.is_file():
        parser.error(f"there is no {args.binary}: run `cargo build --release`, or pass --binary")
    return args


def run(part: str, lab: Lab, file: Path, load: float) -> bool:
    """Whether the part ran to its end. If not, its earlier result stays in the file."""
    say(f"running {part}")
    start = time.perf_counter()
    try:
        report = PARTS[part](lab)
    except Failed as failure:
        say(f"error: {part}: {failure}")
        return False
    if report.tables:
        result = results.Result.of(report, lab.binary, time.perf_counter() - start, load)
        results.merge(file, part, result)
        print(f"## {part} ({result.seconds:.0f} s)", *map(markdown, report.tables), "", sep="\n\n", flush=True)
    return True


def main() -> int:
    args, cache, load = arguments(), Path(os.environ["STILLSO_BENCH_CACHE"]).resolve(), os.getloadavg()[0]
    file = args.results or cache / ("tiny.json" if args.tiny else "results.json")
    if args.only and load > 1:
        say(f"warning: the load average is {load:.1f}, and other work distorts the figures")
    with tempfile.TemporaryDirectory(dir=cache, prefix="scratch-") as scratch:
        options = {name: vars(args)[name] for name in ("peers", "large_peers", "tiny", "refill")}
        files = {"locomo": args.locomo, "consolidation": args.consolidation}
        lab = Lab(args.binary.resolve(), cache, Path(scratch), **options, **files)
        done = [part for part in args.only if run(part, lab, file, load)]
    known = results.read(file)
    shown = {part: result for part, result in known.items() if part in done or not args.only}
    if any(result.report.targets for result in shown.values()):
        print("## targets", page.targets(shown), sep="\n\n")
    if args.write_docs:
        page.write(ROOT / "bench/README.md", known)
    say(f"the results are in {file}")
    return 0 if done == args.only else 1


# Unwinding stops the servers and removes the scratch stores.
signal.signal(signal.SIGTERM, signal.default_int_handler)
try:
    sys.exit(main())
except KeyboardInterrupt:
    sys.exit("interrupted")
