"""The options that pick matches by tournament or metadata."""

import click

from .options import grouped, pairs, together


def _weights(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = {}
    for field, rest in pairs(context, option, given):
        try:
            value, weight = rest.rsplit(":", 1)
            weights.setdefault(field, {})[value] = float(weight)
        except ValueError:
            raise click.BadParameter(f"{rest!r} does not end in a weight, such as :0.5.") from None
    return weights


subset = together(
    click.option(
        "--only",
        multiple=True,
        metavar="FIELD=VALUE",
        callback=grouped,
        help="Take only these matches. FIELD is tournament, or a key of the metadata.",
    ),
    click.option("--without", multiple=True, metavar="FIELD=VALUE", callback=grouped, help="Leave these matches out."),
    click.option(
        "--weigh",
        multiple=True,
        metavar="FIELD=VALUE:0.5",
        callback=_weights,
        help="Multiply the weight of these matches.",
    ),
)
