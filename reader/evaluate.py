"""Scores a built binary on a folder of test cases: `python3 reader/evaluate.py reader/heldout`.

A case says a few things and then asks. It is right if the wanted values lead and no retired one is served,
flagged if a conflict is shown instead, missed if the answer is merely incomplete, and wrong otherwise.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]
VERDICTS = ["right", "flagged", "missed", "wrong"]


class Memory:
    def __init__(self, binary: str) -> None:
        self.readers: Counter[str] = Counter()
        self.home = tempfile.TemporaryDirectory()
        environment = os.environ | {"STILLSO_HOME": self.home.name}
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([binary, "pipe"], stdin=pipe, stdout=pipe, env=environment, text=True)

    def call(self, **request: Any) -> Json:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply: Json = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise SystemExit(reply["error"]["message"])
        self.readers.update(reply.get("extraction", {}))
        return reply


def holds(facts: list[Json], word: str) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", fact["text"], re.IGNORECASE) for fact in facts)


def verdict(memory: Memory, user: str, case: Json) -> str:
    changes = [memory.call(op="remember", user=user, text=text)["changes"] for text in case["say"]]
    stored = [change["fact"] for made in changes[:-1] for change in made]
    current = [fact for fact in memory.call(op="facts", user=user)["results"] if fact["status"] == "active"]
    worst = 0
    for ask in case["ask"]:
        hits = memory.call(op="recall", user=user, query=ask["query"], kinds=["fact"])["results"]
        disputed = {hit["conflicts_with"] for hit in hits if hit["status"] == "flagged"}
        served = [hit for hit in hits if hit["status"] == "active"]
        stale = any(holds([hit for hit in served if hit["id"] not in disputed], word) for word in ask["gone"])
        lost = any(holds(stored, word) and not holds(current, word) for word in ask["want"])
        complete = all(holds(served[: len(ask["want"])], word) for word in ask["want"])
        # Having never read a value is not the same as having retired it.
        read = all(holds(stored, word) for word in ask["gone"] if word.lower() in " ".join(case["say"][:-1]).lower())
        if stale or lost:
            worst = 3
        elif case["kind"] == "ambiguous":
            worst = max(worst, 0 if complete and disputed else 2)
        else:
            worst = max(worst, 1 if disputed else 0 if complete and read else 2)
    return VERDICTS[worst]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", default=os.environ.get("STILLSO_BIN", "target/release/stillso"))
    args = parser.parse_args()
    memory = Memory(args.binary)
    for path in sorted(args.folder.glob("*.jsonl")):
        cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        tally = Counter(verdict(memory, f"{path.stem} {n}", case) for n, case in enumerate(cases))
        print(f"{path.stem}: {len(cases)} cases,", ", ".join(f"{tally[v] / len(cases):.1%} {v}" for v in VERDICTS))
    turns = (args.folder / "no-facts.txt").read_text(encoding="utf-8").splitlines()
    junk = sum(bool(memory.call(op="remember", user=f"junk {n}", text=turn)["changes"]) for n, turn in enumerate(turns))
    print(f"no-facts: {len(turns)} turns, {junk / len(turns):.1%} gave a fact")
    if memory.readers:
        print(f"{memory.readers['llm']} of {memory.readers['llm'] + memory.readers['local']} texts went to the LLM")


if __name__ == "__main__":
    main()
