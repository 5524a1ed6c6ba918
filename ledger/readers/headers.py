"""Which column holds what: by the usual names, and by --column."""

import re
import shlex
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import InvalidError
from .fullnames import pair_up
from .sheet import ReadOptions
from .table import COMPLETE, Row

# For each role, its usual headers as `squeeze` leaves them, the likeliest first.
_USUAL = {
    "id": "matchid gameid id uuid",
    "time": "playedat datetime timestamp date matchdate gamedate dateplayed playedon racedate eventdate"
    " tourneydate utcdate dateutc datetimeutc dateofmatch dateofgame dateddmmyyyy datemmddyyyy startdate"
    " startedat at when tstamp datum fecha data dato gameday createdat starttime time played day",
    "clock": "time starttime kickoff kickofftime gametime matchtime utctime timeutc uhrzeit heure hora",
    "result": "result ftr res outcome result1 resulta matchresult gameresult fulltimeresult wl wdl ergebnis"
    " resultat resultado risultato uitslag winner won win wonby winningteam winnername winnerid sieger",
    "scoreline": "score finalscore ft fulltime scores",
    "neutral": "neutral neutralvenue neutralsite neutralground isneutral",
    "draw": "draw isdraw drawn tie istie tied",
    "status": "status termination comment forfeit walkover bye",
    "match": "matchid gameid raceid match game race contest heat matchno gameno matchnumber gamenumber"
    " racename eventid id",
    "rank": "rank place position pos placing placement finish finishposition finishingposition platz rang strokes",
    "score": "score points pts vp goals punkte",
    "team": "team teamid side teamname",
    "event": "event tournament tourneyname competition eventname",
    "round": "round runde",
    "record": "record",
    "advantage": "advantage ishome",
    "table": "table heat group division category class",
    "rating": "rating elo glicko glicko2 initialrating startrating rtg",
    "rd": "rd deviation ratingdeviation",
    "volatility": "volatility vol sigma",
}
_PLAYER = "player players name driver athlete competitor participant runner rider user fullname spieler"

_MATCH_ROLES = (
    "id time a b result score_a score_b neutral winner loser match player rank score team draw status advantage"
)
_RATING_ROLES = "player rating rd volatility"

# What the two sides are called. A file may have both people and their clubs, and then people are rated.
_SIDES = (
    "white/black weiss/schwarz blancs/noirs blancas/negras wit/zwart playera/playerb player1/player2 p1/p2"
    " playerone/playertwo spieler1/spieler2 joueur1/joueur2 jugador1/jugador2 name1/name2 namea/nameb"
    " fighter1/fighter2 modela/modelb left/right player/opponent name/opponent homeplayer/awayplayer",
    "home/away home/visitor home/visiting home/road home/guest heim/gast local/visitante domicile/exterieur"
    " thuis/uit ht/at",
    "team1/team2 teama/teamb side1/side2 sidea/sideb red/blue team/opponent",
    "a/b",
)
_WINNERS = "winner/loser winners/losers winning/losing sieger/verlierer gewinner/verlierer"
_ADVANTAGED = re.compile("white|weiss|blancs|blancas|wit$|home|heim|local|domicile|thuis|ht$")
# What a match is counted in, the most decisive first: the side with fewer points may take more sets.
_SETS, _GAMES, _POINTS = ("sets", "setswon", "satze"), ("games", "gameswon", "legs", "frames"), ("points", "pts")
_COUNTS = (*_SETS, "score", "goals", "tore", "runs", *_GAMES, *_POINTS)
_PARTNERS = ("partner", "teammate")
_MEMBER = re.compile(r"(players?|team|user|)(\d{0,3}|partner)((?:fide)?id|(?:user)?name|)(\d{0,3})")


class Seat(NamedTuple):
    """The columns that say who one player is."""

    id: int | None
    name: int | None
    first_name: int | None = None


@dataclass
class Layout:
    header: Row
    sides: list[list[Seat]] = field(default_factory=list[list[Seat]])  # two, or one with a row per player
    stems: tuple[str, str] = ("a", "b")  # what the file calls the two sides
    winner_first: bool = False
    named: bool = False  # the sides are from --column, so the user has settled what they mean
    favoured: int = -1
    roles: dict[str, list[int]] = field(default_factory=dict[str, list[int]])
    unwanted: list[tuple[int, str]] = field(default_factory=list[tuple[int, str]])

    def title(self, role: str) -> str:
        return self.header[self.roles[role][0]].strip()

    def seated(self) -> list[list[int]]:
        return [[at for seat in side for at in seat if at is not None] for side in self.sides]

    def naming(self) -> str:
        """The options that would name the sides as they were found."""
        found = self.described()
        roles = [role for role in ("a", "b", "winner", "loser", "player") if role in found]
        return " ".join(f"--column {shlex.quote(f'{role}={found[role][0]}')}" for role in roles)

    def described(self) -> dict[str, list[str]]:
        names = ["player"] if len(self.sides) == 1 else ["winner", "loser"] if self.winner_first else ["a", "b"]
        roles = dict(zip(names, self.seated(), strict=True)) | self.roles
        return {
            "score" if role == "scoreline" else role: [self.header[at].strip() for at in found]
            for role, found in roles.items()
        }


def squeeze(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[:200].casefold())))


class Headers:
    """One row, taken as the header."""

    def __init__(self, header: Row, options: ReadOptions) -> None:
        self.header = header
        self.options = options
        self.layout = Layout(header)
        self.taken: set[int] = set()
        self.positions: dict[str, list[int]] = {}
        for at, text in enumerate(header):
            self.positions.setdefault(squeeze(text), []).append(at)
        self.first_names = pair_up(self.positions)

    def merit(self, ratings: bool) -> int:
        """How well the row serves as the header. See `Judge`."""
        try:
            self.of_ratings() if ratings else self.of_matches()
        except InvalidError:
            given = {squeeze(name) for names in self.options.columns.values() for name in names}
            return min(COMPLETE - 1, len((_KNOWN | given - {""}) & self.positions.keys()))
        return COMPLETE + len(self.taken)

    def of_matches(self) -> Layout:
        given = self._given(_MATCH_ROLES)
        if given.keys() & {"player", "match", "rank"} or not self._two_sides(given):
            self._placings(given)
        self._find("time", "event", "round", "status")
        if "time" not in given and "time" in self.layout.roles:
            self._find("clock")
        elif len(times := given.get("time", [])) == 2:
            self.layout.roles.update(time=times[:1], clock=times[1:])
        return self._finished()

    def of_ratings(self) -> Layout:
        given = self._given(_RATING_ROLES)
        self._find("rating", "rd", "volatility")
        player = self._player(given, "id", "fideid")
        if not player or not self.layout.roles.get("rating"):
            role = "rating" if player else "player"
            raise self._missing(f"the {role}", f"--column {role}=HEADER")
        self.layout.sides = [player]
        return self._finished()

    def _two_sides(self, given: dict[str, list[int]]) -> bool:
        layout = self.layout
        if "a" not in given and "b" not in given and ("loser" in given or not self._usual_sides(_SIDES)):
            layout.winner_first = True
        roles = ("winner", "loser") if layout.winner_first else ("a", "b")
        if not layout.sides:
            self._usual_sides([_WINNERS] if layout.winner_first else _SIDES, settled=all(map(given.get, roles)))
        sides = layout.sides or [[], []]
        for number, role in enumerate(roles):
            if role in given:
                sides[number] = [self._seat(at) for at in given[role]]
        if not any(sides):
            layout.winner_first = False
            return False
        if not all(sides):
            role = roles[sides.index([])]
            raise self._missing(f"side {role}", f"--column {role}=HEADER")
        layout.sides = sides
        if any(role in given for role in roles):
            a, b = (squeeze(self.header[side[0]]) for side in layout.seated())
            layout.stems, layout.named = (a, b), True
        self.taken.update(*layout.seated())
        if not layout.named:
            self._check_partners()
        if not layout.winner_first and "winner" in given:
            layout.roles["result"] = given["winner"]
        if "score" in layout.roles:
            layout.roles["scoreline"] = layout.roles.pop("score")
        self._scores()
        self._find("id", "result", "draw", "neutral")
        if not layout.roles.get("score_a"):
            self._find("scoreline")
        if not layout.winner_first:
            if not any(map(layout.roles.get, ("result", "scoreline", "score_a"))):
                raise self._missing("the result", "--column result=HEADER, or score_a and score_b likewise")
            hosts = [number for number, stem in enumerate(layout.stems) if _ADVANTAGED.match(stem)]
            layout.favoured = hosts[0] if hosts else 0 if layout.roles.get("neutral") else -1
        return True

    def _usual_sides(self, tiers: Iterable[str], settled: bool = False) -> bool:
        for tier in () if settled else tiers:
            pairs = [pair.split("/") for pair in tier.split()]
            found = [(a, b) for a, b in pairs if self._members(a) and self._members(b)]
            if not found:
                continue
            a, b = found[0]
            third = b[:-1] + {"2": "3", "b": "c"}.get(b[-1], "?")
            if len(found) > 1 or (len(b) > 1 and self._members(third)):
                raise self._missing("the two sides for certain", "--column a=HEADER --column b=HEADER")
            self.layout.sides, self.layout.stems = [self._members(a), self._members(b)], (a, b)
            for side, stem in zip(self.layout.sides, (a, b), strict=True):
                marks = dict.fromkeys([stem, stem[-1], "team" + stem[-1]] if a[:-1] == b[:-1] else [stem])
                side += [seat for word in _PARTNERS for mark in marks for seat in self._members(word + mark)]
            for word in _PARTNERS:
                if word in self.positions:
                    key = self._first([word + "id"])
                    self.layout.sides[0].append(Seat(key, self._only(word)))
            return True
        return False

    def _check_partners(self) -> None:
        """Doubles must not pass for singles because a partner's column was not understood."""
        mark = rf"(?:{'|'.join(self.layout.stems)}|team|player|opp|of|\d|[ab])*"
        for name, (at, *_) in self.positions.items():
            if at not in self.taken and re.fullmatch(f"{mark}s?({'|'.join(_PARTNERS)}){mark}(id|name)?", name):
                a, b = ("winner", "loser") if self.layout.winner_first else ("a", "b")
                raise self._missing(
                    f"whose side {self.header[at].strip()!r:.40} is on",
                    f"--column {a}=HEADER or --column {b}=HEADER for each player",
                )

    def _members(self, stem: str) -> list[Seat]:
        """The players of the side called `stem`: winner, winner_id, winner2_name, team1_player2 and so on."""
        kinds: dict[str, dict[str, dict[bool, int]]] = {}
        for name, positions in self.positions.items():
            if name.startswith(stem) and (parts := _MEMBER.fullmatch(name, len(stem))):
                kind, before, suffix, after = parts.groups()
                if positions[0] not in self.taken:
                    seat = kinds.setdefault(kind, {}).setdefault(before + after or "1", {})
                    seat.setdefault(suffix.endswith("id"), self._only(name))
        if not kinds:
            return []
        seats = next(kinds[kind] for kind in ("player", "players", "user", "", "team") if kind in kinds)
        if "team" in kinds and seats is kinds.get(""):
            # home_id beside home_team: one side, described twice.
            for number, seat in seats.items():
                if False not in seat:
                    seats[number] = kinds["team"].get(number, {}) | seat
        return [Seat(seat.get(True), seat.get(False)) for seat in seats.values()]

    def _scores(self) -> None:
        roles = self.layout.roles
        a, b = (re.sub("(?<=.)(team|player|name|id)$", "", stem) for stem in self.layout.stems)
        marks = [
            (a, b),
            (a + "team", b + "team"),
            (a[:1], b[:1]),
            (a[-1:], b[-1:]),
            ("p" + a[-1:], "p" + b[-1:]),
        ]
        names = [("fthg", "ftag"), ("hg", "ag"), ("gf", "ga")] if a in ("home", "ht", "team") else []
        first, second = (side[0] for side in self.layout.seated())
        in_order = first < second and not self.layout.winner_first  # so score1 is surely side a's
        goals = next((pair for pair in names if set(pair) <= self.positions.keys()), None)
        counts = {"goals": goals} if goals else {}
        for word in _COUNTS:
            # In tennis files WPts are ranking points.
            usable = marks[:2] if self.layout.winner_first and word != "score" else marks
            names = [pair for x, y in usable for pair in ((x + word, y + word), (word + x, word + y))]
            names += [(word, b + word), (word + "for", word + "against")] if b == "opponent" else []
            names += [(word + "1", word + "2"), (word + "a", word + "b")] if in_order else []
            for x, y in names:
                if x != y and x in self.positions and y in self.positions:
                    counts.setdefault(word, (x, y))
        if counts and [] not in (roles.get("score_a"), roles.get("score_b")):
            word = next(iter(counts))
            free = "score_a" not in roles and "score_b" not in roles
            if free and word == "score" and counts.keys() & _GAMES and not self.layout.winner_first:
                raise self._missing("which scores decide", "--column score_a=HEADER --column score_b=HEADER")
            whole = self._first((*_SETS, "score", *_GAMES)) if free and word in _POINTS else None
            if whole is not None and roles.get("scoreline") != []:
                roles.setdefault("scoreline", [whole])  # 3-2 in one cell outranks the points too
            else:
                for role, name in zip(("score_a", "score_b"), counts[word], strict=True):
                    roles.setdefault(role, [self._only(name)])
        if bool(roles.get("score_a")) != bool(roles.get("score_b")):
            raise self._missing("both scores", "--column score_a=HEADER --column score_b=HEADER")
        self.taken.update(roles.get("score_a", []), roles.get("score_b", []))

    def _placings(self, given: dict[str, list[int]]) -> None:
        roles = self.layout.roles
        self._find("match", "rank", "score")
        if not roles.get("rank"):
            self._find("result")
        player = self._player(given) or self._members("team")
        if not player or not any(map(roles.get, ("match", "rank", "score"))):
            raise self._missing(
                "who played",
                "--column a=HEADER --column b=HEADER (or winner and loser; or match, player and rank)",
            )
        self.layout.sides, self.layout.named = [player], "player" in given
        self.taken.update(*self.layout.seated())
        self._find("team", "event", "round", "table", "record", "advantage")
        if not any(map(roles.get, ("rank", "score", "result"))):
            raise self._missing("the placing", "--column rank=HEADER (lowest wins) or --column score=HEADER")
        if not any(map(roles.get, ("match", "event", "round", "record"))):
            raise self._missing("which rows make one match", "--column match=HEADER")

    def _player(self, given: dict[str, list[int]], *ids: str) -> list[Seat]:
        if "player" in given:
            return [self._seat(at) for at in given["player"]]
        seats = next((found for stem in _PLAYER.split() if (found := self._members(stem))), [Seat(None, None)])
        key, name, _ = seats[0]
        seats[0] = Seat(self._first(ids) if key is None else key, self._first(["name"]) if name is None else name)
        return [] if seats[0] == Seat(None, None) else seats

    def _seat(self, at: int) -> Seat:
        """The seat of a column given by --column. An id brings the name that stands beside it."""
        text = self.header[at].strip()
        if not re.search(r"(^|[\W_\d])(?i:id)$|[a-z]I[dD]$", text):
            return Seat(None, at)
        stem = squeeze(text)[:-2]
        return Seat(at, self._first([stem + "name", stem] if stem else ["name"]))

    def _given(self, allowed: str) -> dict[str, list[int]]:
        given: dict[str, list[int]] = {}
        for role, names in self.options.columns.items():
            if role not in allowed.split():
                raise InvalidError(f"--column has no role {role!r}. The roles are {allowed.replace(' ', ', ')}.")
            given[role] = [self._named(name, "--column") for name in names if name]
            self.taken.update(given[role])
            if role not in ("a", "b", "winner", "loser", "player"):
                if len(given[role]) > {"match": 9, "time": 2}.get(role, 1):
                    raise InvalidError(f"--column {role} is given too often. Keep one.")
                self.layout.roles[role] = given[role]
        self.layout.unwanted = [(self._named(name, "--skip"), value) for name, value in self.options.skip]
        return given

    def _named(self, name: str, option: str) -> int:
        found = [at for at, text in enumerate(self.header) if text.strip() == name.strip()]
        if len(found) == 1:
            return found[0]
        if squeeze(name) and squeeze(name) in self.positions:
            return self._only(squeeze(name))
        raise InvalidError(f"{option} names {name!r}, but no column is called that. {self._listing()}")

    def _find(self, *roles: str) -> None:
        for role in roles:
            if role not in self.layout.roles and (at := self._first(_USUAL[role].split())) is not None:
                self.layout.roles[role] = [at]
                self.taken.add(at)

    def _first(self, names: Iterable[str]) -> int | None:
        free = (name for name in names if name in self.positions and self.positions[name][0] not in self.taken)
        return next(map(self._only, free), None)

    def _only(self, name: str) -> int:
        first, *others = self.positions[name]
        if others:
            raise InvalidError(f"Several columns are called {self.header[first].strip()!r}. Rename all but one.")
        return first

    def _finished(self) -> Layout:
        seated = {at for side in self.layout.seated() for at in side}
        for side in self.layout.sides:
            for number, seat in enumerate(side):
                if seat.name in self.first_names and self.first_names[seat.name] not in seated:
                    side[number] = seat._replace(first_name=self.first_names[seat.name])
        self.layout.roles = {role: found for role, found in self.layout.roles.items() if found}
        return self.layout

    def _missing(self, what: str, option: str) -> InvalidError:
        return InvalidError(f"The headers do not show {what}. Add {option}. {self._listing()}")

    def _listing(self) -> str:
        names = [f"{text.strip()!r:.40}" for text in self.header if text.strip()]
        if not names:
            return "It has no header row."
        return f"The headers are {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."


_KNOWN = set(" ".join([*_USUAL.values(), *_SIDES, _WINNERS, _PLAYER]).replace("/", " ").split())
