"""The same history on another calendar."""

from ...ledger import times
from .positions import LAST
from .timeline import Timeline


def closes_under(old: Timeline, new: Timeline, present: int = times.FOREVER) -> list[int]:
    """The closes that `new` needs, so that what was official in `old` stays so."""
    if new.calendar.manual or new.calendar == old.calendar:
        official = old.periods.closes[old.periods.closes <= old.latest].tolist()
        return [times.carried(at, old.zone, new.zone) for at in official]
    through = max(times.carried(old.latest, old.zone, new.zone), new.last_match[0])
    if times.NEVER < old.last_match[0] < old.periods.start((old.latest, LAST)):
        through = max(through, new.calendar.end(new.last_match[0]))
    return list(new.calendar.between(new.first_match[0], min(through, present)))
