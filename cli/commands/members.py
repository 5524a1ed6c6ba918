"""Members, their fields, and category lists."""

from typing import Any

import click

from ...projections.facade import RatingLedger
from .. import options
from ..options import command


@command("club.db --file members.csv", "club.db --where club=Cork --all --csv")
@options.where
@options.paging
@options.offset
@click.option("--file", metavar="FILE", help="A membership list: a name, any ids, and a column for each field.")
@options.reading
@options.allow_new
@click.option("--sheet", metavar="NAME", help="Which tab of a workbook.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For dates such as 01/02/2009.")
@options.together(options.reason, options.by, options.dry_run)
def members(ledger: RatingLedger, file: str | None, **given: Any) -> Any:
    """List the members with their fields, or load them from a file."""
    listing = {name: given.pop(name) for name in ("where", "limit", "all", "offset")}
    if file is None:
        return ledger.list_members(**listing)
    if listing["where"]:
        raise click.UsageError("Give --file or --where, not both. To leave out rows of the file, use --skip.")
    return ledger.members(file, **given)


@command("club.db ann", "club.db ann --set club=Cork --set born=2009-04-17 --alias 2500101")
@click.argument("player")
@click.option(
    "--set", multiple=True, metavar="FIELD=VALUE", callback=options.mapping, help="Set a field. No value clears it."
)
@click.option("--alias", multiple=True, metavar="KEY", help="A further id that finds them.")
@click.option("--drop-alias", multiple=True, metavar="KEY", help="A further id that is no longer theirs.")
@options.together(options.reason, options.by, options.dry_run)
def member(ledger: RatingLedger, player: str, **given: Any) -> Any:
    """Show or change one member's fields and further ids."""
    return ledger.member(player, typed=True, **given)


@command('club.db "John Smith"')
@click.argument("name")
def namesakes(ledger: RatingLedger, name: str) -> Any:
    """List everybody who has this name, with the ids that tell them apart."""
    return ledger.namesakes(name)


@command("club.db", "club.db --public club --public region")
@click.option("--public", multiple=True, metavar="FIELD", help="Let visitors see this field, and filter by it.")
@click.option("--private", multiple=True, metavar="FIELD", help="Keep it from them again.")
@options.together(options.by, options.dry_run)
def fields(ledger: RatingLedger, **given: Any) -> Any:
    """List the members' fields, or make some public. A field is private until then."""
    return ledger.show_fields(**given) if given["public"] or given["private"] else ledger.fields()


@command("club.db Juniors --where 'age<=18'", "club.db Munster --where club=Cork --where club=Ennis", "club.db")
@click.argument("name", required=False)
@options.where
@click.option("--remove", is_flag=True, help="Remove the category.")
@options.together(options.reason, options.by, options.dry_run)
def category(ledger: RatingLedger, name: str | None, **given: Any) -> Any:
    """Define a public list of the members who meet some conditions. Without a name, list the categories."""
    if name is None and (given["where"] or given["remove"]):
        raise click.UsageError("Give the category's name.")
    return ledger.categories() if name is None else ledger.category(name, **given)
