"""Tournaments, and the report of one."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...projections import words
from ...projections.answers.tournaments import TournamentReport, Tournaments
from ..output import figure, records, table, text
from ..wording import dates


@text.register
def _(found: Tournaments) -> Iterator[str]:
    rows = (
        [each.name, dates(each), each.matches, each.withdrawn and f"withdrawn by event {each.withdrawn}"]
        for each in found.tournaments
    )
    yield table(["Tournament", "Played", ">Matches", ""], rows) or "No tournaments."
    if len(found.tournaments) < found.total:
        yield f"Showing {len(found.tournaments):,} of {found.total:,}. For more, use --offset or --all."


@text.register
def _(report: TournamentReport) -> Iterator[str]:
    state = f" It was withdrawn by event {report.withdrawn}." if report.withdrawn else ""
    yield f"{report.name}, {dates(report)}: {words.count(report.matches, 'match')}.{state}"
    if report.players:
        rows = (
            [
                each.name,
                figure(each.before),
                each.matches,
                f"{round(each.score, 2):g}",
                figure(each.expected, ".2f"),
                figure(each.performance, ".0f"),
                figure(each.change, "+.2f"),
            ]
            for each in report.players
        )
        points = ">Points" if report.official else ">Points (preview)"
        yield ""
        yield table(["Player", ">Before", ">Matches", ">Score", ">Expected", ">Performance", points], rows)


@records.register
def _(found: Tournaments) -> Iterable[Any]:
    return found.tournaments


@records.register
def _(report: TournamentReport) -> Iterable[Any]:
    return report.players
