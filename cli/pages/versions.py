"""Whether figures are as published, as known then or as corrected, and what changed between those."""

from typing import Any, Literal, NamedTuple

from ...projections.answers.audit import Diff, Moved
from ...projections.answers.common import Context
from ...projections.answers.ratings import PublishedList
from ...projections.facade import RatingLedger

VersionKind = Literal["published", "known", "corrected"]


class Version(NamedTuple):
    kind: VersionKind
    moment: str  # in words
    date: str | None  # what to ask for to get the same moment as corrected
    listed: PublishedList | None  # the list that the figures are from, or that was published for their moment
    change: Diff | None  # from the earlier figures to the corrected ones, if they differ
    latest: PublishedList | None  # the pool's latest list


def version_of(ledger: RatingLedger, answer: Context, when: dict[str, Any], player: str | None = None) -> Version:
    """`when` is what was asked for. With a `player`, only a change in their figures counts."""
    lists, date = ledger.lists(pool=answer.pool).lists, exact_moment(answer)
    standing = [each for each in lists if not each.replaced_by]
    kind: VersionKind = "corrected"
    since, as_of = answer.restated_after, date
    if when.get("published"):
        kind, listed = "published", next(each for each in lists if each.event == answer.known_at)
    elif when.get("known_at") and answer.known_at < ledger.checkpoint().event:
        kind, listed = "known", None
    elif listed := next((each for each in standing if each.date == answer.moment), None):
        since = listed.event
    else:
        as_of = answer.restated_as_of
    change = ledger.diff(player, from_known=since, as_of=as_of, pool=answer.pool, limit=1) if since else None
    differs = change and (_has_moved(change.players[0]) if player else change.moved)
    # The present moment is that of the last match, and one that was given only a date has no time worth saying.
    moment = answer.moment if when.get("as_of") or listed else answer.moment.removesuffix(" 00:00")
    return Version(kind, moment, date, listed, change if differs else None, standing[-1] if standing else None)


def _has_moved(move: Moved) -> bool:
    previews = (move.preview_after or move.after) - (move.preview_before or move.before)
    return max(abs(move.change), abs(previews)) > 1e-9


def exact_moment(answer: Context) -> str | None:
    """`moment` leaves out the offset and any fraction of a second."""
    return answer.as_of and (answer.moment if len(answer.moment) == 10 else answer.as_of.isoformat())
