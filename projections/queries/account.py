"""Turns the kernel's recorded steps into the lines of an explanation. No rating maths is repeated here."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from ...ledger.names import Name
from ...ledger.packed import Match
from ...ledger.settings import Settings
from .. import words
from ..answers.audit import Comparison, Line
from ..core import model
from ..core.model import SCALE, Player, Step, to_rating, to_rd
from ..history import interventions
from ..history.replay import Applied, ReplayTrace
from ..people import who
from .question import Question
from .references import Sentence, marked_names
from .steps import Steps


class _Worth(NamedTuple):
    points: float
    rd: float  # after the update, and before any guard


class Account:
    def __init__(
        self,
        question: Question,
        trace: ReplayTrace,
        player: int,
        names: dict[int, Name],
        played: Sequence[Match],
        *,
        with_steps: bool,
    ) -> None:
        self.question, self.trace, self.player, self.names = question, trace, player, names
        self.played, self.with_steps = {match.event: match for match in played}, with_steps
        self._steps, self._marked_names = Steps(trace), marked_names(names)
        self._updates = list(self._steps.updates(player, self.played))
        self._worths: dict[int, dict[int, _Worth]] = {}

    def update_steps(self) -> list[dict[str, float]]:
        return [_update_steps(update.step) for update in self._updates]

    def lines(self, before: Player, after: Player, omitted: int) -> list[Line]:
        """One line stands for the `omitted` matches, which count as well as those that were `played`."""
        scenario, lines = self.question.timeline.scenario, list[Line]()
        applied = [each for each in self.trace.applied if each.player == self.player]
        variance = before.variance  # as the lines so far leave it
        for update, matches, count in self._updates:
            first = matches[0][0]
            while applied and applied[0].stop.position < (first.at, first.event):
                lines += self._ageing(variance, applied[0].before.variance, None)
                variance = applied[0].after.variance
                lines.append(self._applied(applied.pop(0)))
            lines += self._ageing(variance, first.variance, first.at)
            lines += [self._match(step, pairs, update) for step, pairs in matches]
            settings = scenario.settings_at((first.at, first.event))
            lines += [*self._guards(update, count, settings), *_learning(update, count, settings)]
            variance = update.new_variance
        for each in applied:
            lines += [*self._ageing(variance, each.before.variance, None), self._applied(each)]
            variance = each.after.variance
        lines += self._ageing(variance, after.variance, None)
        if omitted:
            lines = [line for line in lines if line.kind != "ageing"]  # RD has changed in other ways between them
            rest = (after.mu - before.mu) * SCALE - sum(line.change for line in lines)
            text = f"The other {words.count(omitted, 'match')} of this period."
            lines.append(Line(kind="rest", at=None, text=text, change=rest))
        running = to_rating(before.mu)
        _round(lines, running)
        for line in lines:
            _round(line.against, running)
            running += line.change
        return lines

    @property
    def _elo(self) -> bool:
        return self.question.timeline.settings.algorithm == "elo"

    def _ageing(self, old: float, new: float, at: int | None) -> list[Line]:
        if self._elo or abs(to_rd(new) - to_rd(old)) < 0.05:
            return []
        why = "Time passing raised" if new > old else "The limit on RD lowered"
        text = f"{why} RD from {to_rd(old):.1f} to {to_rd(new):.1f}. That moves no points."
        return [Line(kind="ageing", at=self.question.time(at), text=text, change=0.0)]

    def _applied(self, applied: Applied) -> Line:
        stop, event, _, before, after = applied
        kind, text = interventions.describe(event)
        if after.variance > before.variance and not self._elo:
            text += f" It raised RD to {to_rd(after.variance):.1f}."
        at, change = self.question.time(stop.shown[0]), (after.mu - before.mu) * SCALE
        return Line(kind=kind, at=at, text=text, change=change, event=stop.number)

    def _match(self, step: Step, pairs: list[Step], update: Step) -> Line:
        match = self.played[step.event]
        own = next(i for i, side in enumerate(match.sides) if self.player in side)
        settings = self.question.timeline.scenario.settings_at(match.position)
        against = [
            Comparison(
                opponents=[who(self.names[p]) for p in match.sides[pair.side]],
                rating=to_rating(pair.other_mu),
                rd=None if self._elo else to_rd(pair.other_variance),
                advantage=settings.advantage * ((match.favoured == own) - (match.favoured == pair.side)) + 0.0,
                expected=pair.expected,
                score=pair.score,
                change=update.gain * pair.surprise * SCALE,
                steps=_pair_steps(pair) if self.with_steps else None,
            )
            for pair in pairs
        ]
        duel = len(pairs) == 1 and len(match.sides[0]) == len(match.sides[1]) == 1
        theirs = self._worth(match.sides[1 - own][0])[match.event] if duel else None
        return Line(
            kind="match",
            at=self.question.time(match.at),
            text=Sentence("; ".join([self._result(match, own, against), *self._remarks(match, own, pairs, settings)])),
            change=sum(comparison.change for comparison in against),
            match=self.question.tx.match_id(match.event),
            event=match.event,
            tournament=self.question.tournament_name(match.tournament),
            tournament_number=match.tournament or None,
            result="lost" if self.player in match.left else _outcome(match, own),
            expected=fmean(pair.expected for pair in pairs),
            score=fmean(pair.score for pair in pairs),
            against=against,
            opponent_change=theirs and theirs.points,
            new_rd=to_rd(update.posterior) if theirs and not self._elo else None,
            opponent_new_rd=theirs.rd if theirs and not self._elo else None,
        )

    def _result(self, match: Match, own: int, against: list[Comparison]) -> str:
        mates = [p for p in match.sides[own] if p != self.player]
        along = f", with {words.side(mates, self._marked_names)}" if mates else ""
        if len(against) > 1:
            place = 1 + sum(rank < match.ranks[own] for rank in match.ranks)
            field = fmean(comparison.rating for comparison in against)
            return f"Place {place} of {len(match.sides)}{along}, against a field rated {field:.0f} on average"
        other, (comparison,) = 1 - own, against
        verb = {"won": "Beat", "drew": "Drew with", "lost": "Lost to"}[_outcome(match, own)]
        rated = f"{comparison.rating:.0f}" + ("" if comparison.rd is None else f", RD {comparison.rd:.0f}")
        score = words.score(match, (own, other)) + words.games(match, (own, other))
        edge = f", advantage {comparison.advantage:+g}" if comparison.advantage else ""
        return f"{verb} {words.side(match.sides[other], self._marked_names)} ({rated}){score}{along}{edge}"

    def _remarks(self, match: Match, own: int, pairs: list[Step], settings: Settings) -> Iterator[str]:
        """What made a match count otherwise than by its bare result, as first recorded."""
        if self.player in match.left:
            yield "left, so rated as having lost"
        if self.player in match.shares:
            yield words.part(match.shares[self.player])
        if match.weight != 1:
            yield f"weight {match.weight:g}"
        margins = match.games if settings.margin_of == "games" else match.all_scores
        if settings.margin_scale != "off" and margins and margins[own] is not None and self.player not in match.left:
            stretch = max(pair.stretch for pair in pairs)
            scale = "" if stretch == 1 else f", on a scale {stretch:g} times as wide"
            yield f"rated by the margin{' in games' if settings.margin_of == 'games' else ''}{scale}"
        if self.question.timeline.corrections.amended_version(match.event):
            yield "as amended"

    def _worth(self, opponent: int) -> dict[int, _Worth]:
        """What each of an opponent's matches was worth to them."""
        if opponent not in self._worths:
            self._worths[opponent] = {
                step.event: _Worth(update.gain * sum(pair.surprise for pair in pairs) * SCALE, to_rd(update.posterior))
                for update, matches, _ in self._steps.updates(opponent, self.played)
                for step, pairs in matches
            }
        return self._worths[opponent]

    def _guards(self, update: Step, matches: int, settings: Settings) -> Iterator[Line]:
        def line(text: str, change: float = 0.0) -> Line:
            return Line(kind="guard", at=None, text=text, change=change)

        wanted, most = update.gain * update.surprise * SCALE, settings.number("max_change")
        if most and abs(wanted) > most:
            text = f"One update moves a rating by at most {most:g} points (max_change), not {abs(wanted):.1f}."
            yield line(text, (update.new_mu - update.learned - update.mu) * SCALE - wanted)
        if update.new_drift != update.solved_drift:
            solved, kept = update.solved_drift**0.5, update.new_drift**0.5
            yield line(f"Volatility was held at {kept:.4f} (max_volatility) instead of {solved:.4f}.")
        if update.new_variance != update.posterior and not self._elo:
            solved, kept = to_rd(update.posterior), to_rd(update.new_variance)
            yield line(
                f"RD was held at {kept:.1f} ({'min_rd' if kept > solved else 'max_rd'}) instead of {solved:.1f}."
            )
        if update.kind == model.BATCH:
            after, rating = words.count(matches, "match"), to_rating(update.new_mu)
            yield line(
                f"After {after} (max_batch) the rating was updated to {rating:.1f}. Later ones start from there."
            )


def _round(parts: Sequence[Line | Comparison], start: float) -> None:
    """Rounding the running total, not each part, makes the printed figures add up too."""
    running, shown = start, round(start, 2)
    for part in parts:
        running += part.change
        part.shown, shown = round(round(running, 2) - shown, 2) + 0.0, round(running, 2)


def _learning(update: Step, matches: int, settings: Settings) -> Iterator[Line]:
    if update.learned:
        text = (
            f"Experience of {words.count(matches, 'match')}, whatever the result: "
            f"part of the {settings.learning:g} points that a newcomer gains (learning)."
        )
        yield Line(kind="learning", at=None, text=text, change=update.learned * SCALE)


def _outcome(match: Match, side: int) -> str:
    """First place alone is a win, shared first place a draw, and anything else a loss."""
    if match.ranks[side] > min(match.ranks):
        return "lost"
    return "won" if list(match.ranks).count(match.ranks[side]) == 1 else "drew"


def _pair_steps(pair: Step) -> dict[str, float]:
    return {
        "mu_j": pair.other_mu, "phi_j": pair.other_variance**0.5, "d": pair.gap, "g": pair.g, "E": pair.expected,
        "s": pair.score, "w": pair.weight, "information": pair.information, "surprise": pair.surprise,
        **({} if pair.stretch == 1 else {"kappa": pair.stretch}),
    }  # fmt: skip


def _update_steps(update: Step) -> dict[str, float]:
    certain = update.information < 1e-12  # v would be infinite
    return {
        "mu": update.mu,
        "phi": update.variance**0.5,
        "sigma": update.drift**0.5,
        **({} if certain else {"v": 1 / update.information, "delta": update.surprise / update.information}),
        "new_sigma": update.new_drift**0.5,
        "phi_star": update.prior**0.5,
        "new_phi": update.new_variance**0.5,
        "new_mu": update.new_mu,
    }
