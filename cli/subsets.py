"""The options that pick matches by tournament or metadata."""

import click

from .options import together


def _field_and_value(given: str, option: click.Parameter) -> tuple[str, str]:
    field, equals, value = given.partition("=")
    if not (field and equals):
        raise click.BadParameter(f"{given!r} is not of the form {option.metavar}.")
    return field, value


def _values(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for item in given:
        field, value = _field_and_value(item, option)
        values.setdefault(field, []).append(value)
    return values


def _weights(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = {}
    for item in given:
        field, rest = _field_and_value(item, option)
        try:
            value, weight = rest.rsplit(":", 1)
            weights.setdefault(field, {})[value] = float(weight)
        except ValueError:
            raise click.BadParameter(f"{item!r} does not end in a weight, such as :0.5.") from None
    return weights


subset = together(
    click.option(
        "--only",
        multiple=True,
        metavar="FIELD=VALUE",
        callback=_values,
        help="Take only these matches. FIELD is tournament, or a key of the metadata.",
    ),
    click.option("--without", multiple=True, metavar="FIELD=VALUE", callback=_values, help="Leave these matches out."),
    click.option(
        "--weigh",
        multiple=True,
        metavar="FIELD=VALUE:0.5",
        callback=_weights,
        help="Multiply the weight of these matches.",
    ),
)
