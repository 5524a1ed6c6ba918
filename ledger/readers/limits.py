"""The largest files that the readers take. docs/files.md lists them."""

from ..errors import InvalidError

MB = 1_000_000

FILE_BYTES = 4_000 * MB  # after decompression
EXPANSION = 500  # decompressed bytes per compressed byte, beyond the first FREE_BYTES
FREE_BYTES = 100 * MB
WORKBOOK_BYTES = 1_000 * MB  # unzipped
WORKBOOK_CELLS = 30_000_000  # in the rectangle around a sheet's values
JSON_BYTES = 250 * MB  # one document, which has to be parsed whole
LINE_LENGTH = 4_000_000
FIELD_LENGTH = 1_000_000
COLUMNS = 20_000
KNOWN_COLUMNS = 300  # whose headers are all words that the readers know, such as winner7
NESTING = 20

NAMES_IN_A_CELL = 50

TITLE_ROWS = 50  # rows searched for the header
SAMPLE_ROWS = 1_000  # rows from which the columns' roles are worked out
SAMPLE_CELLS = 100_000  # a wide table gives fewer rows


def exceeded(what: str, limit: int, unit: str, remedy: str = "Check that it is the right file.") -> InvalidError:
    return InvalidError(f"{what} is over the limit of {limit:,} {unit}. {remedy}")
