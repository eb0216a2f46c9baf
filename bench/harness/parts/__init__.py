"""The benchmarks. Each measures, in one go, everything that its ratios compare."""

from collections.abc import Callable

from ..lab import Lab
from ..report import Report
from . import (
    context,
    desk,
    encoding,
    erasure,
    flood,
    history,
    hook,
    hub,
    imports,
    latency,
    quality,
    server,
    spaces,
    start,
)

PARTS: dict[str, Callable[[Lab], Report]] = {
    "latency": latency.run,
    "start": start.run,
    "import": imports.run,
    "encoding": encoding.run,
    "history": history.run,
    "spaces": spaces.run,
    "hub": hub.run,
    "context": context.run,
    "hook": hook.run,
    "server": server.run,
    "flood": flood.run,
    "desk": desk.run,
    "erasure": erasure.run,
    "quality": quality.run,
}
