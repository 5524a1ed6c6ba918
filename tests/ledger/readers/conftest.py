import pytest
from rating_ledger.cli.remedies import for_commands
from rating_ledger.ledger import times, zones
from rating_ledger.ledger.errors import InvalidError
from rating_ledger.ledger.readers.files import read_ratings, read_results
from rating_ledger.ledger.readers.sheet import ReadOptions

UTC = zones.UTC


class Reader:
    """Reads text or bytes as a file. In text, " / " separates lines."""

    def __init__(self, folder):
        self.path = folder / "club.csv"

    def options(self, zone="UTC", at=None, now="2026-06-01", **options):
        at = at and times.when(at, UTC)
        return ReadOptions(zones.current(zone, zones.horizon(times.now())), times.instant(now, UTC), at=at, **options)

    def write(self, content):
        self.path.write_bytes(content if isinstance(content, bytes) else content.replace(" / ", "\n").encode())
        return self.path

    def __call__(self, content, **options):
        (sheet,) = read_results(self.write(content), self.options(**options))
        return sheet

    def ratings(self, content, **options):
        return read_ratings(self.write(content), self.options(**options))

    def refusal(self, content, **options):
        with pytest.raises(InvalidError, match=r"^club\.csv: ") as caught:
            self(content, **options)
        return for_commands(caught.value.message)

    def again(self, earlier, content, **options):
        """The next import of the source that gave the sheet `earlier`."""
        return self(content, recall={earlier.source: earlier.memory}.get, **options)

    def problems(self, sheet):
        """The invalid rows, in the words of the command line."""
        return [(line, for_commands(message)) for line, message in sheet.invalid]

    def told(self, sheet):
        """Each match with its sides as listed, such as "ann+bo:1 cy:2", where the number is the rank."""
        return [
            " ".join(
                "+".join(sheet.people[player].key for player in side) + f":{rank}"
                for side, rank in zip(match.sides, match.ranks, strict=True)
            )
            for match in sheet.matches
        ]

    def games(self, content, **options):
        sheet = self(content, **{"at": "2026-01-01"} | options)
        assert sheet.invalid == []
        return self.told(sheet)

    def times(self, sheet):
        return [times.show(at, UTC) for at in sheet.matches.at.tolist()]


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("sheets"))
