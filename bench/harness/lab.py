"""What do the parts of one run share?

A filled store is kept in the cache, so a part can be run again in seconds. Whatever writes gets a copy of it.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from huggingface_hub import hf_hub_download

from . import minilm
from .loopback import Loopback


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_blocks for path in folder.rglob("*")) * 512 / 1e6


@dataclass
class Lab:
    binary: Path
    cache: Path
    scratch: Path
    peers: list[str]
    large_peers: bool
    tiny: bool
    refill: bool
    locomo: Path | None
    consolidation: Path | None
    _filled: set[str] = field(default_factory=set)

    def size(self, full: int) -> int:
        return full // 100 if self.tiny else full

    def calls(self, full: int) -> int:
        return max(1, full // 25) if self.tiny else full

    @cached_property
    def model_folder(self) -> Path:
        for name in (minilm.GRAPH, minilm.TOKENIZER):
            path = hf_hub_download(minilm.REPOSITORY, name, revision=minilm.REVISION)
        return Path(path).parent

    @cached_property
    def model(self) -> minilm.MiniLm:
        return minilm.MiniLm(self.model_folder)

    @cached_property
    def loopback(self) -> Loopback:
        return Loopback(self.model)

    def folder(self) -> Path:
        """An empty folder that lasts for this run."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def store(self, name: str, fill: Callable[[Path], object]) -> Path:
        """The cached store of that name. It gets its name only once it is full."""
        kept = self.cache / "stores" / name
        if not kept.exists() or (self.refill and name not in self._filled):
            say(f"filling {name}")
            folder, start = self.folder(), time.perf_counter()
            fill(folder)
            shutil.rmtree(kept, ignore_errors=True)
            kept.parent.mkdir(exist_ok=True)
            folder.rename(kept)
            self._filled.add(name)
            say(f"filled {name} in {time.perf_counter() - start:.0f} s")
        return kept

    def copy(self, store: Path) -> Path:
        """A copy that is already on the disk, so that no timed write waits for it."""
        copy = Path(shutil.copytree(store, self.folder(), dirs_exist_ok=True))
        for path in copy.rglob("*"):
            descriptor = os.open(path, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)
        return copy
