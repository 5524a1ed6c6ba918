"""After a sync, the ledger is what a fresh import of the edited sheet gives. SYNC_SEEDS=500 runs more of them."""

import os
import random
from collections import Counter
from datetime import date, timedelta
from itertools import count, takewhile

import pytest
from pytest import approx
from rating_ledger.projections import ConflictError

PLAYERS = ["ann", "bo", "cy", "di", "ed", "flo"]
CELLS = {"result": ["1", "0", "0.5"], "score": ["3-1", "0-2", "2-2", "6-4 6-4", "6-1 6-0"], "event": ["Cup", "Ladder"]}


class Sheet:
    """Its rows are kept from the old end, and may be written newest first."""

    def __init__(self, chance):
        self.chance, self.ids = chance, count(1)
        self.header = ["date", "player_a", "player_b", chance.choice(["result", "score"])]
        self.header += ["id"] * (chance.random() < 0.5) + ["event"] * (chance.random() < 0.25)
        self.step, self.rows, day = chance.choice([1, 1, -1]), [], date(2025, 3, 1)
        for _ in range(chance.randint(5, 12)):
            day += timedelta(chance.choice([0, 0, 1, 7]))
            self.rows.append(self.row(day))

    def row(self, day):
        a, b = self.chance.sample(PLAYERS, 2)
        cells = {name: self.chance.choice(values) for name, values in CELLS.items()}
        return cells | {"date": day, "player_a": a, "player_b": b, "id": f"m{next(self.ids)}"}

    def edit(self):
        chance, rows = self.chance, self.rows
        at = chance.choice([len(rows) - 1, chance.randrange(len(rows)), chance.randrange(len(rows))])
        row, kind = rows[at], chance.choice(["add", "insert", "delete", "move", "year", "cell", "cell", "cell"])
        if kind == "add":
            rows.append(self.row(rows[-1]["date"] + timedelta(chance.choice([0, 7]))))
        elif kind == "insert":
            rows.insert(at, self.row(row["date"]))
        elif kind == "delete" and len(rows) > 4:
            del rows[at]
        elif kind == "move":
            rows.insert(chance.randrange(len(rows)), rows.pop(at))
        elif kind == "year":
            row["date"] = row["date"].replace(
                year=chance.choice([y for y in (2015, 2024, 2025) if y != row["date"].year])
            )
        elif (column := chance.choice(self.header)).startswith("player"):
            row[column] = chance.choice([p for p in PLAYERS if p not in (row["player_a"], row["player_b"])])
        else:
            row[column] = self.row(row["date"] + timedelta(chance.choice([-3, -1, 1, 9])))[column]

    def written(self, path):
        lines = [",".join(str(row[name]) for name in self.header) for row in self.rows[:: self.step]]
        path.write_text("\n".join([",".join(self.header), *lines]))
        return path


def matches(ledger):
    def told(match):
        sides = sorted((side.players[0].name, side.rank, str(side.score), str(side.games)) for side in match.sides)
        return match.at.date(), *sides, match.tournament, None if match.id.startswith("auto-") else match.id

    return Counter(told(match) for match in ledger.matches(limit=999).matches if match.status in ("counted", "amended"))


def ratings(ledger):
    return {row.name: row.rating for row in ledger.leaderboard(as_of="2026-06-01", all=True).players if row.matches}


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_SEEDS", "25"))))
def test_a_synced_ledger_equals_a_fresh_import(new, tmp_path, seed):
    chance = random.Random(seed)
    sheet, path, mode = Sheet(chance), tmp_path / "results.csv", chance.choice(["period", "live"])
    club = new(mode=mode, period="month")
    club.import_files(sheet.written(path))
    for _ in range(4):
        before, story = list(sheet.rows), path.read_text()
        for _ in range(chance.randint(1, 2)):
            sheet.edit()
        fresh = new(mode=mode, period="month")
        fresh.import_files(sheet.written(path))
        story += f"\n\nbecame\n\n{path.read_text()}"
        try:
            answer = club.import_files(path)
            refused = False
        except ConflictError:
            refused = True
        if refused or any("order" in note for note in answer.notes):
            answer = club.import_files(path, sync=True)
        ours, right = matches(club), matches(fresh)
        if any("oldest rows" in note for note in answer.notes):
            kept = set(map(id, sheet.rows))
            dropped = [row["date"] for row in takewhile(lambda row, kept=kept: id(row) not in kept, before)]
            assert not right - ours, story
            assert Counter(day for day, *_ in (ours - right).elements()) <= Counter(dropped), story
            return
        assert ours == right, story
        assert ratings(club) == approx(ratings(fresh)), story
        assert club.import_files(path, sync=True).event == answer.event
