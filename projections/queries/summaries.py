"""Each event in one line, with no actor, reason or other free text."""

from collections.abc import Mapping
from typing import NamedTuple, assert_never

from ...ledger import events, times
from ...ledger.names import Name
from ...ledger.packed import Match
from ...ledger.zones import Zone
from .. import words
from ..answers.audit import LogEntry
from ..history.positions import CLOSE
from .published import Publication
from .references import Sentence, marked, marked_event


class Background(NamedTuple):
    """What it takes to put an event in words."""

    names: Mapping[int, Name]
    zone: Zone
    match: Match | None  # that a correction is about, as it stood just before
    texts: Mapping[str, str]  # of the event; only names and titles may be shown
    tournaments: Mapping[int, str]
    undone: LogEntry | None  # for an undo, the event at the end of its chain of undos
    reverses: bool  # that event, as against bringing it back


def summary(event: events.AnyEvent, background: Background) -> str:
    """With its players, matches, tournaments and events `marked`."""
    names, zone, subject, texts, tournaments, undone, reverses = background
    tournaments = {number: marked("tournament", number, name) for number, name in tournaments.items()}
    player = names[event.named[0]].name if event.named else ""
    match event:
        case events.Created():
            return "Created the ledger"
        case events.Upgraded():
            return f"Upgraded the ledger to format {event.format}"
        case events.PoolOpened():
            chosen = event.settings.model_dump(exclude_defaults=True)
            return f"Opened the pool {event.pool} with {words.settings(chosen) or 'the default settings'}"
        case events.ZoneRevised():
            return f"Took the coming clock changes of {event.timezone} from time zone database {event.tzdata}"
        case events.PlayerAdded():
            return f"Added {player}"
        case events.MemberUpdated():
            return f"Updated the member's details of {player}"
        case events.FieldsShown():
            return _fields(event)
        case events.CategoryDefined():
            return f"{'Defined' if 'where' in texts else 'Removed'} the category {texts.get('category', '')}".strip()
        case events.Titled():
            return f"Gave the ledger the title {texts['title']}" if "title" in texts else "Removed the ledger's title"
        case events.TournamentAdded():
            return f"Added the tournament {texts.get('tournament', '')}".strip()
        case events.Played():
            return f"Match {marked('match', event.id)}, {words.dated_result(event.match(0), names, zone)}"
        case events.Closed():
            return f"Closed the period up to {words.moment((event.at, CLOSE), zone)}"
        case events.Seeded():
            given = event.model_dump(exclude={"pool", "player", "listed"}, exclude_none=True)
            return f"Seeded {player} with {words.settings(given)}"
        case events.Imported():
            named = f", with {words.some(list(tournaments.values()), most=3)}" if tournaments else ""
            if not event.rows:
                return f"Followed the edits to a source, from {marked_event(event.first)} on{named}"
            return f"Imported {words.count(event.rows, 'row')}, from {marked_event(event.first)} on{named}"
        case events.Configured():
            start = "the start" if event.start is None else times.show(event.start, zone)
            return f"Set {words.settings(event.changes)}, from {start}"
        case events.Voided():
            assert subject
            return f"Voided match {marked('match', event.id)} ({words.dated_result(subject, names, zone)})"
        case events.Amended():
            assert subject
            moved = f", in {tournaments[event.tournament]}" if event.tournament else ""
            return f"Amended match {marked('match', event.id)} {_amendment(event, subject, names, zone)}{moved}"
        case events.Withdrawn():
            return (
                f"Withdrew the tournament {tournaments[event.tournament]} ({words.count(len(event.matches), 'match')})"
            )
        case events.Split():
            return f"Moved {words.count(len(event.matches), 'match')} from {player} to {names[event.into].name}"
        case events.Disputed():
            return f"Match {marked('match', event.id)} was disputed"
        case events.Resolved():
            outcome = f"corrected in {marked_event(event.correction)}" if event.correction else "dismissed"
            return f"The dispute of {marked_event(event.dispute)} was {outcome}"
        case events.Annulled():
            span = words.period(times.NEVER if event.start is None else event.start, event.end, zone)
            return f"Annulled the matches of {player}{' except their losses' if event.keep_losses else ''}, {span}"
        case events.Hidden():
            return f"Hid {player} from the lists"
        case events.Adjusted():
            return f"Adjusted {player} by {event.points:+g} points at {times.show(event.at, zone)}"
        case events.SeasonStarted():
            return _season(event, zone)
        case events.Merged():
            return f"Merged {player} into {names[event.into].name}"
        case events.Undone():
            assert undone
            effect = "reversed" if reverses else "brought back"
            chain = "" if undone.event == event.event else f", and so {effect} {marked_event(undone.event)}"
            return f"Undid {marked_event(event.event)}{chain}: {Sentence.source(undone.summary)}"
        case events.Renamed():
            return f"Renamed {names[event.player].key} to {texts.get('name', player)}"
        case events.Erased():
            return f"Erased the names of player {event.player}"
        case events.Listed():
            return "Stored the rows of a list"
        case events.Published():
            replacing = f", in place of that of {marked_event(event.replaces)}" if event.replaces else ""
            return f"Published the list for {Publication(0, event).date(zone)}{replacing}"
        case _:
            assert_never(event)


def _fields(event: events.FieldsShown) -> str:
    shown = [field for field, public in event.public.items() if public]
    parts = [f"the members' field {', '.join(shown)} public"] if shown else []
    if hidden := len(event.public) - len(shown):  # even the name of a private field may say too much
        parts.append(f"{words.count(hidden, 'field')} private")
    return f"Made {' and '.join(parts)}"


def _amendment(event: events.Amended, old: Match, names: Mapping[int, Name], zone: Zone) -> str:
    new = event.applied(old)
    was, now = (words.dated_result(match, names, zone) for match in (old, new))
    if (was == now or len(old.sides) > words.MOST_NAMED) and _places(old) != _places(new):
        was, now = (_differing(*pair, names, zone) for pair in ((old, new), (new, old)))
    turned = event.advantage is not None and _favoured(new) != _favoured(old)
    return f"from ({was}) to ({now})" + (", changing who had the advantage" if turned else "")


def _places(match: Match) -> set[tuple[int, tuple[int, ...], float | None]]:
    return set(zip(match.ranks, (tuple(sorted(side)) for side in match.sides), match.all_scores, strict=True))


def _differing(match: Match, other: Match, names: Mapping[int, Name], zone: Zone) -> str:
    """Only what `other` does not have, as a short form of the whole match may leave out the very change."""
    everybody, places = set(other.players), list[str]()
    for rank, side, score in sorted(_places(match) - _places(other), key=lambda place: place[:2]):
        new_first = sorted(side, key=everybody.__contains__)
        places.append(f"{rank}. {words.side(new_first, names)}" + ("" if score is None else f" with {score:.12g}"))
    return f"{times.show(match.at, zone)}: {words.some(places) or 'the other places'}{words.details(match, names)}"


def _favoured(match: Match) -> set[int]:
    return set(match.sides[match.favoured] if 0 <= match.favoured < len(match.sides) else ())


def _season(event: events.SeasonStarted, zone: Zone) -> str:
    effects = [f"ratings {event.fraction:.0%} of the way to the initial one"] if event.fraction else []
    effects += [f"RD at least {event.rd:g}"] if event.rd else []
    return f"New season at {times.show(event.at, zone)}: {', '.join(effects)}"
