"""A plan handed from one step to the next, through a store that each step opens for itself.

The steps could be separate processes or agents. It prints:

builder: compile is done
shipper: publish is done
after planner: 2 to do
after builder: 1 to do
after shipper: 0 to do
"""

import asyncio
import tempfile

from stillso import AsyncMemory


def opened(home: str, actor: str) -> AsyncMemory:
    return AsyncMemory(home=home, actor=actor, run="release-7")


async def plan(home: str) -> None:
    async with opened(home, "planner") as memory:
        await memory.put("plan", {"steps": ["compile", "publish"]}, ttl=24 * 3600)


async def work(home: str, actor: str) -> None:
    async with opened(home, actor) as memory:
        step, *rest = (await memory.get("plan"))["value"]["steps"]
        print(f"{actor}: {step} is done")
        await memory.put("plan", {"steps": rest}, ttl=24 * 3600)


async def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        await plan(home)
        await work(home, "builder")
        await work(home, "shipper")
        async with opened(home, "reviewer") as memory:
            for version in (await memory.history(key="plan"))["results"]:
                print(f"after {version['actor']}: {len(version['value']['steps'])} to do")


if __name__ == "__main__":
    asyncio.run(main())
