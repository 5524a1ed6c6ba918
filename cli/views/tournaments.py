"""Tournaments, and the reports of one tournament or one match."""

from collections.abc import Iterator

from ...projections import words
from ...projections.answers.tournaments import MatchReport, TournamentReport, Tournaments
from ..output import figure, showing, table, text
from ..wording import dates, day


@text.register
def _(found: Tournaments) -> Iterator[str]:
    rows = (
        [each.name, dates(each), each.matches, each.withdrawn and f"withdrawn by event {each.withdrawn}"]
        for each in found.tournaments
    )
    yield table(["Tournament", "Played", ">Matches", ""], rows) or "No tournaments."
    yield from showing(len(found.tournaments), found.total)


@text.register
def _(report: TournamentReport) -> Iterator[str]:
    state = f" It was withdrawn by event {report.withdrawn}." if report.withdrawn else ""
    yield f"{report.name}, {dates(report)}: {words.count(report.matches, 'match')}.{state}"
    yield from _results(report)


@text.register
def _(report: MatchReport) -> Iterator[str]:
    match = report.match
    tournament = f", in {match.tournament}" if match.tournament else ""
    yield f"Match {match.id}, {day(match.at)}{tournament}: {match.summary}."
    yield f"Status: {match.status}{f', dispute {match.dispute}' if match.dispute else ''}."
    yield from _results(report)


def _results(report: TournamentReport | MatchReport) -> Iterator[str]:
    if not report.players:
        return
    several = isinstance(report, TournamentReport)  # one match shows no performance
    rows = (
        [
            each.name,
            figure(each.before),
            each.matches if several else None,
            f"{round(each.score, 2):g}",
            figure(each.expected, ".2f"),
            figure(each.performance, ".0f") if several else None,
            figure(each.change, "+.2f"),
        ]
        for each in report.players
    )
    points = ">Points" if report.official else ">Points (preview)"
    yield ""
    yield table(["Player", ">Before", ">Matches", ">Score", ">Expected", ">Performance", points], rows)
