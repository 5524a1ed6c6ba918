"""Each event in one line, with no actor, reason or other free text."""

from ...ledger import events, times, zones
from ...ledger.names import Name
from ...ledger.packed import Match
from ..history.positions import CLOSE
from . import words
from .questions import published_date


def named(event: events.Event) -> list[int]:
    """The players that an event names."""
    if isinstance(event, events.Played):
        return [player for side in event.sides for player in side.players]
    if isinstance(event, events.Amended):
        return [player for side in event.sides or () for player in side]
    return [getattr(event, field) for field in ("player", "into") if hasattr(event, field)]


def summary(
    event: events.Event, subject: Match | None, names: dict[int, Name], zone: zones.Zone, texts: dict[str, str]
) -> str:
    """`subject` is the match that a correction is about, as it stood before."""

    def day(instant: int) -> str:
        return times.show(instant, zone)

    def dated(match: Match) -> str:
        return f"({day(match.at)}: {words.result(match, names)})"

    player = names[numbers[0]].name if (numbers := named(event)) else ""
    match event:
        case events.Created():
            return "Created the ledger"
        case events.PoolOpened():
            chosen = event.settings.model_dump(exclude_defaults=True)
            return f"Opened the pool {event.pool} with {words.settings(chosen) or 'the default settings'}"
        case events.PlayerAdded():
            return f"Added {player}"
        case events.Played():
            return f"Match {event.id}, {day(event.at)}: {words.result(event.packed(0), names)}"
        case events.Closed():
            return f"Closed the period up to {words.moment((event.at, CLOSE), zone)}"
        case events.Seeded():
            given = event.model_dump(exclude={"pool", "player"}, exclude_none=True)
            return f"Seeded {player} with {words.settings(given)}"
        case events.Imported():
            return f"Imported {words.count(event.rows, 'row')}, from event {event.first} on"
        case events.Configured():
            return (
                f"Set {words.settings(event.changes)}, from {'the start' if event.start is None else day(event.start)}"
            )
        case events.Voided() if subject:
            return f"Voided match {event.id} {dated(subject)}"
        case events.Amended() if subject:
            new = event.applied(subject)
            edge = ", changing who had the advantage" * (
                event.advantage is not None and _favoured(new) != _favoured(subject)
            )
            return f"Amended match {event.id} from {dated(subject)} to {dated(new)}{edge}"
        case events.Annulled():
            span = words.period(times.NEVER if event.start is None else event.start, event.end, zone)
            return f"Annulled the matches of {player}, {span}"
        case events.Hidden():
            return f"Hid {player} from the lists"
        case events.Adjusted():
            return f"Adjusted {player} by {event.points:+g} points at {day(event.at)}"
        case events.SeasonStarted():
            parts = [f"ratings {event.fraction:.0%} of the way to the initial one"] * bool(event.fraction)
            return f"New season at {day(event.at)}: {', '.join(parts + [f'RD at least {event.rd:g}'] * bool(event.rd))}"
        case events.Merged():
            return f"Merged {player} into {names[event.into].name}"
        case events.Undone():
            return f"Undid event {event.event}"
        case events.Renamed():
            return f"Renamed {names[event.player].key} to {texts.get('name', player)}"
        case events.Erased():
            return f"Erased the names of player {event.player}"
        case events.Published():
            return f"Published the list for {published_date(event)}"
        case _:
            return "Stored the rows of a list"


def _favoured(match: Match) -> set[int]:
    return set(match.sides[match.favoured] if 0 <= match.favoured < len(match.sides) else ())
