"""The rating-ledger command."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any, cast

import click

# Each job's commands, and the module that holds them. A command loads only its own.
JOBS = {
    "Start": {
        "desk": "desk",
        "init": "start",
        "demo": "demo",
        "configure": "start",
        "title": "start",
        "status": "start",
    },
    "Enter": dict.fromkeys(["import", "sources", "record", "seed", "close", "publish"], "enter"),
    "Members": dict.fromkeys(["members", "member", "namesakes", "fields", "category"], "members"),
    "Ask": dict.fromkeys(
        ["leaderboard", "lists", "rating", "matches", "match", "tournaments", "tournament", "changes", "log"], "ask"
    )
    | {"history": "report", "site": "report"}
    | dict.fromkeys(["predict", "matchmake"], "matching"),
    "Correct": dict.fromkeys(
        ["void", "amend", "annul", "merge", "split", "adjust", "season", "undo", "rename", "hide", "erase"], "correct"
    ),
    "Disputes": dict.fromkeys(["dispute", "disputes", "resolve", "duplicates"], "disputes"),
    "Audit": {
        "explain": "audit",
        "corrections": "audit",
        "diff": "audit",
        "report": "report",
        "checkpoint": "audit",
        "verify": "audit",
    },
    "Retune": dict.fromkeys(["replay", "evaluate", "tune"], "retune"),
    "Analyse": dict.fromkeys(["forecasts", "snapshots"], "analyse"),
    "Operate": dict.fromkeys(["export", "restore", "backup", "rebuild"], "operate") | {"serve": "serve"},
}
_MODULES = {name: module for job in JOBS.values() for name, module in job.items()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found = vars(import_module(f".commands.{_MODULES[cmd_name]}", __package__)).values()
        return next(item for item in found if isinstance(item, click.Command) and item.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, names in JOBS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(job):
                formatter.write_dl([(f"{n:11}", c.get_short_help_str(200)) for n, c in commands.items() if c])

    def invoke(self, ctx: click.Context) -> Any:
        from ..ledger.errors import LedgerError

        try:
            return super().invoke(ctx)
        except LedgerError as error:
            from .output import safe
            from .remedies import for_commands

            raise click.ClickException(safe(for_commands(error.message))) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="rating-ledger")
def cli() -> None:
    """Ratings that you can ask about as of any date, explain, correct and retune.

    LEDGER is one SQLite file. To see it at work, run: rating-ledger demo
    """


def main() -> None:
    # A name that the terminal cannot show is no reason to crash.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every package's metadata
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread for each core, to no gain here
    gc.set_threshold(200_000)  # start-up makes many objects and no garbage
    atexit.register(gc.freeze)  # nor is there need to look for any on the way out
    cli(prog_name="rating-ledger", windows_expand_args=False)  # or a player called Ca$$h would become Ca$h
