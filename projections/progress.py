"""How long work says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # given a task, the amount done and the total
