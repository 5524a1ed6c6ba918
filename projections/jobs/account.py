"""Turns the kernel's recorded steps into the lines of an explanation. No rating maths is repeated here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean

from ...ledger import events
from ...ledger.names import Name
from ...ledger.packed import Match
from ...ledger.settings import Settings
from ..answers.audit import Comparison, Line
from ..answers.common import Values
from ..core import model
from ..core.model import SCALE, Player, Step, to_rating, to_rd
from ..history.replay import Applied, Story
from . import words
from .questions import Question, who

Batch = tuple[list[tuple[Step, list[Step]]], Step]  # matches with their comparisons, and their update


def _batches(steps: list[Step]) -> Iterator[Batch]:
    matches: list[tuple[Step, list[Step]]] = []
    for step in steps:
        if step.kind == model.MATCH:
            matches.append((step, []))
        elif step.kind == model.PAIR:
            matches[-1][1].append(step)
        else:
            yield matches, step
            matches = []


@dataclass
class Account:
    question: Question
    story: Story
    player: int
    names: dict[int, Name]
    played: dict[int, Match]
    with_steps: bool
    updates: list[dict[str, float]] = field(default_factory=list[dict[str, float]])

    def lines(self, before: Player, after: Player, match_id: Callable[[int], str]) -> list[Line]:
        timeline, lines = self.question.timeline, list[Line]()
        applied = [a for a in self.story.applied if a.player == self.player]
        variance = before.variance  # as the lines so far leave it
        for matches, update in _batches(self.story.steps(self.player)):
            first = matches[0][0]
            while applied and applied[0].step.position < (first.at, first.event):
                lines += self._ageing(variance, applied[0].before.variance, None)
                variance = applied[0].after.variance
                lines.append(self._applied(applied.pop(0)))
            lines += self._ageing(variance, first.variance, first.at)
            lines += [self._match(step, pairs, update.gain, match_id(step.event)) for step, pairs in matches]
            lines += self._guards(update, len(matches), timeline.settings_at((first.at, first.event)))
            self.updates.append(_update_steps(update))
            variance = update.new_variance
        for each in applied:
            lines += [*self._ageing(variance, each.before.variance, None), self._applied(each)]
            variance = each.after.variance
        lines += self._ageing(variance, after.variance, None)
        # Rounding the running total, not each line, makes the printed figures add up too.
        shown = round(to_rating(before.mu), 2)
        running = to_rating(before.mu)
        for line in lines:
            running += line.change
            line.shown, shown = round(round(running, 2) - shown, 2) + 0.0, round(running, 2)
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
        step, _, before, after = applied
        kind, text = "adjustment", "An officer adjusted the rating."
        if isinstance(step.event, events.SeasonStarted):
            kind, text = (
                "season",
                f"A new season moved ratings {step.event.fraction:.0%} of the way to the initial one.",
            )
            if after.variance > before.variance and not self._elo:
                text += f" It raised RD to {to_rd(after.variance):.1f}."
        at, change = self.question.time(step.shown[0]), (after.mu - before.mu) * SCALE
        return Line(kind=kind, at=at, text=text, change=change, event=step.number)

    def _match(self, step: Step, pairs: list[Step], gain: float, match_id: str) -> Line:
        match = self.played[step.event]
        own = next(i for i, side in enumerate(match.sides) if self.player in side)
        advantage = self.question.timeline.settings_at((match.at, match.event)).advantage
        against = [
            Comparison(
                opponents=[who(self.names[p]) for p in match.sides[pair.side]],
                rating=to_rating(pair.other_mu),
                rd=None if self._elo else to_rd(pair.other_variance),
                advantage=advantage * ((match.favoured == own) - (match.favoured == pair.side)) + 0.0,
                expected=pair.expected,
                score=pair.score,
                change=gain * pair.surprise * SCALE,
                steps=_pair_steps(pair) if self.with_steps else None,
            )
            for pair in pairs
        ]
        duel = len(pairs) == 1 and len(match.sides[0]) == len(match.sides[1]) == 1
        return Line(
            kind="match",
            at=self.question.time(match.at),
            text=self._result(match, own, against),
            change=sum(comparison.change for comparison in against),
            match=match_id,
            event=match.event,
            result="won"
            if all(r > match.ranks[own] for i, r in enumerate(match.ranks) if i != own)
            else "drew"
            if match.ranks[own] == min(match.ranks)
            else "lost",
            expected=fmean(pair.expected for pair in pairs),
            score=fmean(pair.score for pair in pairs),
            against=against,
            opponent_change=self._worth(match.sides[1 - own][0])[match.event] if duel else None,
        )

    def _result(self, match: Match, own: int, against: list[Comparison]) -> str:
        mates = [p for p in match.sides[own] if p != self.player]
        along = f", with {words.side(mates, self.names)}" if mates else ""
        if len(against) > 1:
            place = 1 + sum(rank < match.ranks[own] for rank in match.ranks)
            field = fmean(comparison.rating for comparison in against)
            return f"Place {place} of {len(match.sides)}{along}, against a field rated {field:.0f} on average"
        other, (comparison,) = 1 - own, against
        verb = ("Beat", "Drew with", "Lost to")[
            1 + (match.ranks[own] > match.ranks[other]) - (match.ranks[own] < match.ranks[other])
        ]
        rated = f"{comparison.rating:.0f}" + ("" if comparison.rd is None else f", RD {comparison.rd:.0f}")
        score = words.score(match, (own, other))
        edge = f", advantage {comparison.advantage:+g}" if comparison.advantage else ""
        return f"{verb} {words.side(match.sides[other], self.names)} ({rated}){score}{along}{edge}"

    def _worth(self, opponent: int) -> dict[int, float]:
        """What each of an opponent's matches was worth to them."""
        if opponent not in self._worths:
            self._worths[opponent] = {
                step.event: update.gain * sum(pair.surprise for pair in pairs) * SCALE
                for matches, update in _batches(self.story.steps(opponent))
                for step, pairs in matches
            }
        return self._worths[opponent]

    _worths: dict[int, dict[int, float]] = field(default_factory=dict[int, dict[int, float]])

    def _guards(self, update: Step, matches: int, settings: Settings) -> Iterator[Line]:
        def line(text: str, change: float = 0.0) -> Line:
            return Line(kind="guard", at=None, text=text, change=change)

        wanted, most = update.gain * update.surprise * SCALE, settings.number("max_change")
        if most and abs(wanted) > most:
            text = f"One update moves a rating by at most {most:g} points (max_change), not {abs(wanted):.1f}."
            yield line(text, (update.new_mu - update.mu) * SCALE - wanted)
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


def _pair_steps(pair: Step) -> dict[str, float]:
    return {
        "mu_j": pair.other_mu, "phi_j": pair.other_variance**0.5, "d": pair.gap, "g": pair.g, "E": pair.expected,
        "s": pair.score, "w": pair.weight, "information": pair.information, "surprise": pair.surprise,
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


def answers(lines: list[Line], focus: str | None, settings: Settings, before: Values) -> list[str]:
    """Replies to the two usual complaints, where the lines give cause for them."""
    matches = [line for line in lines if line.kind == "match"]
    asked = [line for line in matches if focus in (None, line.match)]
    total, replies = sum(line.change for line in lines), list[str]()
    wins = [line for line in asked if line.result == "won"]
    for line in [line for line in wins if line.change < 0][:1]:
        replies.append(
            f"The win in match {line.match} cost {-line.change:.1f} points because margins count in this pool: "
            f"it was worth a score of {line.score:.2f}, and {line.expected:.2f} was expected."
        )
    if total < 0 and (gained := sum(line.change for line in wins if line.change > 0)):
        replies.append(
            f"Winning earned {gained:.1f} points, but the rest of the period cost {gained - total:.1f}. Points "
            "follow results against expectation: beating a weaker opponent earns little, and losing to one costs much."
        )
    uneven = [
        line
        for line in asked
        if line.opponent_change is not None
        and max(sizes := (abs(line.change), abs(line.opponent_change))) > max(1.5 * min(sizes), min(sizes) + 1)
    ]
    for line in sorted(uneven, key=lambda line: -abs(line.change + (line.opponent_change or 0)))[:1]:
        other = line.against[0]
        replies.append(
            f"Match {line.match} was worth {line.change:+.1f} here and {line.opponent_change:+.1f} to "
            f"{other.opponents[0].name}. Points do not pass from one player to the other: each rating moves by how "
            f"uncertain it is. Their RD was {other.rd:.0f}, against {before.rd:.0f} here"
            + ("." if settings.mode == "live" else ", and more matches in a period make each count for less.")
        )
    return replies
