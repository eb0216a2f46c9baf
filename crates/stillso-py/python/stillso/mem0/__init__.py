"""Mem0's interface, for a program that changes one import: `from stillso.mem0 import Memory`."""

from stillso.mem0._memory import AsyncMemory, Memory

__all__ = ["AsyncMemory", "Memory"]
