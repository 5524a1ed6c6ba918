"""Remedies in the command line's words: `import_files(sync=True)` is `import --sync`."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from types import EllipsisType
from typing import Any, cast

from ..ledger.advice import Call, worded

# The commands and options that are not named like their methods and parameters.
COMMANDS = {
    "add_pool": "init",
    "close_periods": "close",
    "create": "init",
    "import_files": "import",
    "seed_file": "seed --file",
}
OPTIONS = {
    "columns": "column",
    "end": "to",
    "shares": "share",
    "since": "from",
    "start": "from",
    "types": "type",
    "words": "word",
}


def for_commands(message: str) -> str:
    return worded(message, _command_line)


def _command_line(named: Call) -> str:
    words = [] if named.method is None else [COMMANDS.get(named.method, named.method)]
    words += map(_quoted, named.arguments)
    for name, value in named.parameters.items():
        option = "--" + OPTIONS.get(name, name).replace("_", "-")
        if value is True or isinstance(value, EllipsisType):
            words.append(option)
        else:
            words += (f"{option} {_quoted(item)}" for item in _repeated(value))
    return " ".join(words)


def _repeated(value: Any) -> Iterator[Any]:
    """What to give an option each time, where a parameter takes a mapping, or a list of values or pairs."""
    if isinstance(value, Mapping):
        for key, items in cast(Mapping[str, Any], value).items():
            yield from (f"{key}={item}" for item in _repeated(items))
    elif isinstance(value, list):
        for item in cast(Sequence[Any], value):
            yield "=".join(cast(tuple[str, str], item)) if isinstance(item, tuple) else item
    elif isinstance(value, tuple):
        yield ",".join(map(str, cast(tuple[Any, ...], value)))
    else:
        yield value


def _quoted(value: Any) -> str:
    return shlex.quote(str(value))
