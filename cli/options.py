"""The arguments and options that commands share, and the frame that every command runs in."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
import orjson

from ..ledger.errors import InvalidError
from ..ledger.limits import NAME_LENGTH
from ..ledger.settings import Settings
from ..projections.answers.writes import ImportResult
from ..projections.facade import RatingLedger
from . import views as views  # registers how each answer prints
from .output import emit, progress_bars
from .views.writes import WithSkipped

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path, readable=False)  # whoever opens it says what is wrong with it
ledger_path = click.argument("path", metavar="LEDGER", type=PATH)


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def output(metavar: str, help: str, *, required: bool = False) -> Decorator:
    return click.option("-o", "--output", type=PATH, metavar=metavar, required=required, help=help)


def wants_data() -> bool:
    """Whether the command was given --json or --csv."""
    given = click.get_current_context().params
    return given["as_json"] or given["as_csv"]


def command(
    *examples: str, name: str | None = None, opens: bool = True, ledger: Decorator | None = None
) -> Callable[[Callable[..., Any]], click.Command]:
    """Make a command of a function that takes the open ledger (or its path, unless `opens`) and returns an answer."""

    def make(function: Callable[..., Any]) -> click.Command:
        @wraps(function)
        def run(path: Path, as_json: bool, as_csv: bool, list_skipped: bool = False, **given: Any) -> None:
            if as_json and as_csv:
                raise click.UsageError("Give --json or --csv, not both.")
            with progress_bars() as progress:
                if opens:
                    with RatingLedger.open(path) as opened:
                        opened.progress = progress
                        answer = function(opened, **given)
                else:
                    answer = function(path, progress, **given)
            if list_skipped and isinstance(answer, ImportResult):
                answer = WithSkipped(**vars(answer))
            if answer is not None:
                emit(answer, "json" if as_json else "csv" if as_csv else None)
            if not getattr(answer, "ok", True):
                raise SystemExit(1)

        title = name or function.__name__
        epilog = "\b\nExample:\n" + "\n".join(f"  rating-ledger {title} {example}".rstrip() for example in examples)
        argument = ledger or ledger_path
        made = click.command(title, epilog=epilog)(argument(run))
        made.params += [
            click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."),
            click.Option(["--csv", "as_csv"], is_flag=True, help="Print CSV."),
        ]
        return made

    return make


class CommaSeparated(click.ParamType):  # pyright: ignore[reportMissingTypeArgument]  # generic only in the newest click
    """Values with commas between them."""

    def __init__(self, kind: Callable[[str], Any], name: str) -> None:
        self.kind, self.name = kind, name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> list[Any]:
        try:
            return [] if value == "none" else [self.kind(item) for item in value.split(",")]
        except ValueError:
            self.fail(f"{value!r} is not a list of numbers such as {self.name}.", param, ctx)


def pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    for value in values:
        if "=" not in value:
            raise click.BadParameter(f"{value!r} is not of the form {option.metavar}.")
    return [(left, right) for left, _, right in (value.partition("=") for value in values)]


def grouped(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, value in pairs(context, option, values):
        groups.setdefault(name, []).append(value)
    return groups


def mapping(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    return dict(pairs(context, option, values))


def _shares(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float] | None:
    try:
        shares = [item.rsplit("=", 1) for item in given if item != "none"]
        return {player: float(share) for player, share in shares} if given else None
    except ValueError:
        raise click.BadParameter("Write each as PLAYER=PART, such as cy=0.4.") from None


def _leavers(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return [player for player in given if player != "none"] if given else None


reading = together(
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=HEADER",
        callback=grouped,
        help="Say what a column holds.",
    ),
    click.option(
        "--skip",
        multiple=True,
        metavar="HEADER=VALUE",
        callback=pairs,
        help="Leave out rows with this value.",
    ),
    click.option("--skip-invalid", is_flag=True, help="Take the valid rows, and list the others."),
    click.option("--list-skipped", is_flag=True, help="List every row that is left out, with its line and reason."),
    click.option("--encoding", metavar="NAME", help="The text encoding, if it is detected wrongly."),
    click.option("--no-header", is_flag=True, help="The file starts with data. Name columns like a=#2."),
)
allow_new = click.option("--allow-new", is_flag=True, help="Confirm that none of a list's new players was erased.")


where = click.option(
    "--where", multiple=True, metavar="FIELD=VALUE", help="A condition on members; also >= and <=. May be repeated."
)
since = click.option("--since", metavar="DATE|season", help="Count matches, results and peaks from then.")
on = click.option("--on", metavar="DATE|YEAR", help="Which tournament, where its name recurs.")
pool = click.option("--pool", default="main", show_default=True, metavar="NAME", help="Which pool.")
as_of = click.option(
    "--as-of", metavar="TIME", help="Ratings at this date or time. A bare date means the end of that day."
)
known_at = click.option("--known-at", metavar="EVENT|TIME", help="Count only what had been recorded by then.")
published = click.option("--published", metavar="DATE", help="The latest list published for that date or earlier.")
question = together(pool, as_of, known_at, published)

by = click.option("--by", metavar="NAME", help="Who does this. The default is the login name.")
dry_run = click.option("--dry-run", is_flag=True, help="Show who would move, and write nothing.")
write = together(pool, by, dry_run)
reason = click.option("--reason", metavar="TEXT", help="Why, for the log.")
needed_reason = click.option("--reason", metavar="TEXT", required=True, help="Why, for the log.")

paging = together(
    click.option("--limit", default=50, show_default=True, type=click.IntRange(1), help="Rows to show."),
    click.option("--all", "all", is_flag=True, help="Show every row."),
)
offset = click.option("--offset", default=0, type=click.IntRange(0), help="Rows to pass over first.")
listing = together(
    click.option("--min-matches", default=0, type=click.IntRange(0), help="Leave out those with fewer matches."),
    click.option("--active-days", type=click.IntRange(1), help="Leave out those who have not played for so long."),
    click.option("--conservative", is_flag=True, help="Order by rating − 2·RD."),
)
result = together(
    click.option("--ranks", type=CommaSeparated(int, "1,2"), help="Each side's place. 1,1 is a draw."),
    click.option("--scores", type=CommaSeparated(float, "3,1"), help="Each side's score."),
    click.option("--advantage-to", type=int, metavar="N", help="The side, from 1, that is at home or has white."),
    click.option("--at", metavar="TIME", help="When it was played, such as 2026-03-02 or 2026-03-02T19:30."),
    click.option("--tournament", metavar="NAME", help="The tournament that it is part of."),
    click.option("--games", type=CommaSeparated(int, "13,9"), help="The games that each side won, in a match of sets."),
    click.option("--weight", type=float, help="How much it counts. An ordinary match has 1."),
    click.option("--left", multiple=True, metavar="PLAYER", callback=_leavers, help="Rate them as having lost."),
    click.option(
        "--share", "shares", multiple=True, metavar="PLAYER=PART", callback=_shares, help="They played only that part."
    ),
)


def settings(function: Callable[..., Any]) -> Callable[..., Any]:
    """An option for each setting. The function gets those that were given as one `settings` dict."""

    @wraps(function)
    def gather(*arguments: Any, settings_file: Path | None, no_guards: bool, **given: Any) -> Any:
        chosen = {name: value for name in Settings.model_fields if (value := given.pop(name)) is not None}
        from_file = _settings_in(settings_file) if settings_file else {}
        guards = {"no_guards": True} if no_guards else {}
        return function(*arguments, settings=from_file | guards | chosen, **given)

    options = [
        click.option(
            f"--{name.replace('_', '-')}",
            metavar="VALUE",
            help=f"{field.description} Default: {str(field.default).removesuffix('.0')}.",
        )
        for name, field in Settings.model_fields.items()
    ]
    return together(
        *options,
        click.option("--no-guards", is_flag=True, help="Switch every guard off, leaving Glickman's formulas alone."),
        click.option(
            "--settings",
            "settings_file",
            type=click.Path(path_type=Path),
            help="A JSON file of settings, as tune writes.",
        ),
    )(gather)


def _settings_in(path: Path) -> dict[str, Any]:
    try:
        found = dict[str, Any](orjson.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise InvalidError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, TypeError) as error:
        raise InvalidError(f'{path} is not a JSON object of settings, such as {{"tau": 0.3}}: {error}.') from None
    if unknown := found.keys() - Settings.model_fields.keys():
        raise InvalidError(f"{path} names {min(unknown)!r:.40}, which is not a setting. See configure --help.")
    return found


def teams(ledger: RatingLedger, sides: Sequence[str]) -> list[list[str]]:
    """Split each side at its plus signs, but for an escaped one, or in a name that has them."""
    split: list[list[str]] = []
    for side in sides:
        members = [member.replace("\\+", "+").strip() for member in re.split(r"(?<!\\)\+", side)]
        whole = len(members) > 1 and (not all(members) or (len(side) <= NAME_LENGTH and ledger.knows(side)))
        split.append([side.strip()] if whole else members)
    return split
