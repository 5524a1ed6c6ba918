"""All that a pool has on record, and the scenario that it gives at a moment of knowledge."""

from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

import numpy as np

from ...ledger import events, times
from ...ledger.calendar import Calendar
from ...ledger.packed import Column, Matches, distinct
from ...ledger.zones import Zone
from ..history.corrections import REPLACED, Annulment, Corrections
from ..history.decisions import Decisions, rows_where
from ..history.event_log import EventLog
from ..history.interventions import Intervention
from ..history.periods import Periods
from ..history.scenario import BROUGHT, Scenario, SettingsChange
from .amended import AmendedMatches
from .matches import StoredMatches
from .parts import Parts
from .series import PoolSeries


class _Replacements(NamedTuple):
    """What some voids and amendments come to, in one zone."""

    events: Column
    zone: Zone
    replaced: Column
    amended: Matches


class Records:
    def __init__(self, parts: Parts, log: EventLog) -> None:
        self.pool = parts.pool
        self.matches, self.amended = StoredMatches(parts), AmendedMatches(parts, log)
        self.series = PoolSeries(parts, log)
        self._recent = deque[_Replacements](maxlen=2)  # a write compares the present with what came before it

    def save(self, present: Decisions) -> None:
        self.matches.save()
        self.series.save()
        self.amended.save(self.amendments(present))

    def match_corrections(self, decisions: Decisions) -> Column:
        """The rows of the voids and amendments in force."""
        return decisions.rows_in_force(self.series.match_corrections.rows)

    def amendments(self, decisions: Decisions) -> Column:
        return _amendments(self.match_corrections(decisions))

    def imports(self, decisions: Decisions) -> Column:
        """The rows of the imports in force."""
        return decisions.rows_in_force(self.series.imports.rows)

    def scenario(self, decisions: Decisions, supposed: Mapping[str, Any] | None = None) -> Scenario:
        """With any `supposed` settings throughout. Another calendar has only such closes as it once had."""
        pool, supposed = self.pool, supposed or {}
        opening = decisions.opening(pool)
        assert opening
        zone = decisions.zone(pool, supposed.get("timezone"))
        day_zone = zone if "timezone" in supposed else decisions.day_zone(pool)
        changes = [
            SettingsChange(event.in_zone(day_zone).start, event.changes, number if event.at_once else None)
            for number, event in decisions.of(events.Configured, pool)
        ]
        changes += [SettingsChange(None, supposed)] if supposed else []
        periods = [opening.settings.period, *(each.values["period"] for each in changes if "period" in each.values)]
        corrected = self.match_corrections(decisions)
        corrections = self._corrections(decisions, corrected, day_zone)
        return Scenario(
            first_settings=opening.settings,
            changes=tuple(changes),
            periods=self._periods(decisions, Calendar(periods[-1], zone), day_zone),
            day_zone=day_zone,
            seeds=self._seeds(decisions, corrections),
            interventions=self._interventions(decisions, day_zone),
            corrections=corrections,
            hidden=decisions.hidden(pool),
            brought_closes=_brought_closes(self.imports(decisions), corrected),
        )

    def _periods(self, decisions: Decisions, calendar: Calendar, day_zone: Zone) -> Periods:
        rows = self.series.closes(calendar.name).rows
        rows = rows[rows["event"] <= decisions.known]
        if calendar.manual:  # any other calendar has its own closes in each zone
            rows["at"] = day_zone.placed(rows["at"], rows["day"])
        return Periods(calendar, distinct(rows["at"]), rows)

    def _seeds(self, decisions: Decisions, corrections: Corrections) -> Column:
        rows = self.series.seeds.rows
        if not len(rows):
            return rows
        latest_first = decisions.rows_in_force(rows)[::-1].copy()
        latest_first["player"] = corrections.identities(latest_first["player"])
        return latest_first.take(np.unique(latest_first["player"], return_index=True)[1])

    def _interventions(self, decisions: Decisions, day_zone: Zone) -> tuple[tuple[int, Intervention], ...]:
        found: list[tuple[int, Intervention]] = []
        kinds: tuple[type[Intervention], ...] = get_args(Intervention)
        for kind in kinds:
            for number, event in decisions.of(kind, self.pool):
                merged = {"player": decisions.who(event.named[0])} if event.named else {}
                found.append((number, event.in_zone(day_zone).model_copy(update=merged)))
        return tuple(found)

    def _corrections(self, decisions: Decisions, corrected: Column, day_zone: Zone) -> Corrections:
        annulments: list[Annulment] = []
        for number, event in decisions.of(events.Annulled, self.pool):
            event = event.in_zone(day_zone)
            start = times.NEVER if event.start is None else event.start
            end = times.FOREVER if event.end is None else event.end
            annulments.append(Annulment(decisions.who(event.player), start, end, number, bool(event.keep_losses)))
        _, _, replaced, amended = self._replacements(corrected, day_zone)
        return Corrections(
            decisions.known, decisions.undone_imports, replaced, amended, tuple(annulments), decisions.merged
        )

    def _replacements(self, rows: Column, day_zone: Zone) -> _Replacements:
        for recent in self._recent:
            if recent.zone == day_zone and np.array_equal(recent.events, rows["event"]):
                return recent
        self._recent.append(_Replacements(rows["event"], day_zone, *self._replaced(rows, day_zone)))
        return self._recent[-1]

    def _replaced(self, rows: Column, day_zone: Zone) -> tuple[Column, Matches]:
        if not len(rows):
            return np.empty(0, REPLACED), Matches.of([])
        matches, first = np.unique(rows["match"], return_index=True)
        replaced = np.zeros(len(matches), REPLACED)
        replaced["match"] = matches
        replaced["played"] = replaced["at"] = day_zone.placed(rows["played"][first], rows["played_day"][first])
        voids = rows_where(rows, rows["voids"] == 1)
        replaced["void"][matches.searchsorted(voids["match"])] = voids["event"]
        digests, amended = self.amended.versions(_amendments(rows))
        amended = amended.retimed(day_zone.placed(amended.at, amended.day))
        places = matches.searchsorted(amended.event)
        replaced["version"][places], replaced["at"][places] = digests, amended.at
        return replaced.take(np.argsort(replaced["played"], kind="stable")), amended.in_order()


def _amendments(rows: Column) -> Column:
    return rows_where(rows, rows["voids"] == 0)


def _brought_closes(imports: Column, corrected: Column) -> Column:
    """An import closes the period of its last match, and so does an amendment that moves an imported one."""
    moves = rows_where(corrected, corrected["moves"] == 1)[::-1]
    if len(moves):
        moves = moves[np.unique(moves["match"], return_index=True)[1]]  # each match's last
    brought = np.empty(len(imports) + len(moves), BROUGHT)
    brought["closed"] = np.concatenate([imports["closed"], moves["closed"]])
    brought["first"] = np.concatenate([imports["first"], moves["match"]])
    brought["last"] = np.concatenate([imports["event"], moves["match"]])
    return brought
