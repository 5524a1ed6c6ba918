"""The largest things a ledger takes. docs/limits.md lists them."""

NAME_LENGTH = 200  # keys, names, actors, pools and match ids
TEXT_LENGTH = 16_000  # a reason, or a match's metadata as JSON
METADATA_DEPTH = 20
FIELDS = 100  # of one member
OPEN_DISPUTES = 20  # of one match
SIDES = 1_000
SEATS = 10_000  # players in one match
PLAYERS = 5_000_000
GROUPED_PLAYERS = 200_000  # above this, lists do not look for groups that have never met
RANK = 30_000
SCORE = 1e15
WEIGHT = 100.0
POINTS = 1e6  # ratings, deviations, adjustments and settings given in points
VOLATILITY = 100.0
FIRST_YEAR = 1400
HOURS_AHEAD = 24  # of a match
MINUTES_AHEAD = 5  # of an adjustment or a season: room for a client's clock
EXPORT_LINE = 4_000_000  # characters
EXPORT_LIST_LINE = 1_000_000_000  # of an event that lists players, texts or rows
