"""Views that show the matches as they now stand, in SQL that sqlite3 and Datasette can run without this program.

They state the rules of corrections a second time, so tests hold the two together on random histories. The
corrections are worked out once for each query, and the matches then stream past them.

A view that SQLite cannot parse makes the whole file unreadable, so these use nothing newer than SQLite 3.25.
"""

from .events import DECISIONS

# Going back from the last undo, `undone` gathers the events that are reversed by an undo which still stands.
_IN_FORCE = f"""
WITH RECURSIVE
undos AS (
    SELECT row_number() OVER (ORDER BY number DESC) AS step, number, json_extract(payload, '$.event') AS target
    FROM events INDEXED BY decisions WHERE {DECISIONS} AND type = 'undo'
),
gathered (step, undone) AS (
    SELECT 0, ','
    UNION ALL
    SELECT undos.step, CASE WHEN instr(undone, ',' || number || ',') THEN undone ELSE undone || target || ',' END
    FROM gathered JOIN undos ON undos.step = gathered.step + 1
),
undone AS (
    SELECT value AS number FROM gathered, json_each('[0' || undone || '0]') WHERE step = (SELECT count(*) FROM undos)
),
imports AS (
    SELECT json_extract(payload, '$.first') AS first, number AS last
    FROM events INDEXED BY decisions WHERE {DECISIONS} AND type = 'import' AND number IN undone LIMIT -1
)
SELECT number AS event, type, payload, number NOT IN undone
    AND NOT EXISTS (SELECT 1 FROM imports WHERE number BETWEEN first AND last) AS in_force
FROM events INDEXED BY decisions WHERE {DECISIONS}
"""


def _in_force(kind: str, *names: str, **renamed: str) -> str:
    """A query for the decisions of one type that are in force, with some fields of their payloads."""
    fields = {name: name for name in names} | renamed
    columns = "".join(f", json_extract(payload, '$.{field}') AS {name}" for name, field in fields.items())
    return f"SELECT event, payload{columns} FROM decision_log WHERE type = '{kind}' AND in_force LIMIT -1"


def _now(player: str) -> str:
    return f"coalesce(json_extract(who, '$.\"' || {player} || '\"'), {player})"


# Merge by merge, `who` grows as a JSON object from each merged player to whoever they now are.
_MERGED = f"""
WITH RECURSIVE
merges AS (SELECT row_number() OVER (ORDER BY event) AS step, * FROM ({_in_force("merge", old="player", new="into")})),
gathered (step, who) AS (
    SELECT 0, '{{"":0}}'
    UNION ALL
    SELECT merges.step, CASE WHEN {_now("old")} = {_now("new")} THEN who ELSE
        '{{"' || {_now("old")} || '":' || {_now("new")} || ','
        || replace(substr(who, 2), ':' || {_now("old")} || ',', ':' || {_now("new")} || ',') END
    FROM gathered JOIN merges ON merges.step = gathered.step + 1
)
SELECT CAST(key AS INTEGER) AS player, value AS merged_into
FROM gathered, json_each(who) WHERE step = (SELECT count(*) FROM merges) AND key != ''
"""


def _by_side(field: str) -> str:
    return f"json((SELECT json_group_array(json_extract(value, '$.{field}')) FROM json_each(payload, '$.sides')))"


def _split(field: str) -> str:
    """The path and the new value of a list in which the player `old` becomes `new`. Spaces mark whole numbers."""
    spaced = f"replace(replace(replace(json_extract(version, '$.{field}'), '[', '[ '), ']', ' ]'), ',', ' , ')"
    return f"'$.{field}', json(replace({spaced}, ' ' || old || ' ', ' ' || new || ' '))"


# A match is put in the shape of an amendment, taken through its amendments and splits, and put back.
_AMENDED = f"""
WITH RECURSIVE
edits AS (
    SELECT row_number() OVER (PARTITION BY edited ORDER BY event) AS step,
        count(*) OVER (PARTITION BY edited) AS steps, *
    FROM (
        SELECT event, edited, payload AS changes, NULL AS old, NULL AS new FROM ({_in_force("amend", edited="match")})
        UNION ALL
        SELECT event, edited.value, NULL, alias.value, new
        FROM ({_in_force("split", new="into")}), json_each(payload, '$.matches') AS edited,
            json_each(payload, '$.aliases') AS alias
    )
),
versions (event, step, steps, timed_by, version) AS (
    SELECT number, 0, steps, number, json_set(
        payload, '$.sides', {_by_side("players")}, '$.ranks', {_by_side("rank")}, '$.scores', {_by_side("score")},
        '$.games', {_by_side("games")},
        '$.advantage', (SELECT key + 1 FROM json_each(payload, '$.sides') WHERE json_extract(value, '$.advantage'))
    )
    FROM edits CROSS JOIN events WHERE step = 1 AND number = edited
    UNION ALL
    SELECT edited, edits.step, edits.steps,
        CASE WHEN json_type(changes, '$.at') IS NULL THEN timed_by ELSE edits.event END, CASE
        WHEN changes IS NULL THEN json_replace(version, {_split("sides")}, {_split("left")}, {_split("shares")})
        WHEN json_type(changes, '$.at') IS NULL THEN json_patch(version, changes)
        ELSE json_patch(json_remove(version, '$.day'), changes) END
    FROM versions JOIN edits ON edited = versions.event AND edits.step = versions.step + 1
)
SELECT event, json_set(json_remove(version, '$.ranks', '$.scores', '$.games', '$.advantage'), '$.sides', json((
    SELECT json_group_array(json_object(
        'players', json(value), 'rank', json_extract(version, '$.ranks[' || key || ']'),
        'score', json_extract(version, '$.scores[' || key || ']'),
        'games', json_extract(version, '$.games[' || key || ']'),
        'advantage', key + 1 IS json_extract(version, '$.advantage')
    )) FROM json_each(version, '$.sides')
))) AS payload, timed_by
FROM versions WHERE step = steps
"""

# A pool's table of a zone's offsets is overridden by any later one, from that one's first change on. Each row holds
# while the clock shows from `since` up to `until`. A time that occurs twice, or not at all, takes the earlier offset.
_ZONE_OFFSETS = f"""
WITH
named AS (
    SELECT event, json_extract(payload, '$.pool') AS pool, type, in_force,
        json_extract(payload, '$.offsets') AS offsets,
        coalesce(json_extract(payload, '$.settings.timezone'), json_extract(payload, '$.changes.timezone'),
            json_extract(payload, '$.timezone')) AS timezone
    FROM decision_log WHERE type IN ('pool', 'configure', 'zone') AND timezone IS NOT NULL LIMIT -1
),
upgraded AS (
    SELECT number AS event, own.key AS pool, json_extract(own.value, '$.timezone') AS timezone, own.value AS facts
    FROM events INDEXED BY decisions, json_each(payload, '$.pools') AS own
    WHERE events.{DECISIONS} AND events.type = 'upgrade'
),
tables AS (
    SELECT event, pool, timezone, CASE timezone WHEN 'UTC' THEN '[[0,0]]' ELSE offsets END AS offsets FROM named
    UNION ALL
    SELECT event, pool, own.key, own.value FROM upgraded, json_each(facts, '$.offsets') AS own
),
overridden AS (
    SELECT *, min(json_extract(offsets, '$[0][0]')) OVER (
        PARTITION BY pool, timezone ORDER BY event ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING
    ) AS ends
    FROM tables
),
changes AS (
    SELECT pool, timezone, json_extract(value, '$[0]') AS at, json_extract(value, '$[1]') AS seconds
    FROM overridden, json_each(offsets) WHERE ends IS NULL OR at < ends
),
present AS (SELECT pool, timezone AS zone, max(event) FROM named WHERE in_force AND type != 'zone' GROUP BY pool)
SELECT pool, seconds, timezone = zone AS present,
    (SELECT event FROM upgraded WHERE upgraded.pool = changes.pool AND upgraded.timezone = changes.timezone) AS upgrade,
    coalesce(at + max(seconds, lag(seconds) OVER own), -1e12) AS since,
    coalesce(lead(at) OVER own + max(seconds, lead(seconds) OVER own), 1e12) AS until
FROM changes JOIN present USING (pool)
WHERE pool IN (SELECT pool FROM named WHERE type != 'pool')
WINDOW own AS (PARTITION BY pool, timezone ORDER BY at)
"""


def _placed(pool: str, event: str, at: str, day: str) -> str:
    """A time that an event gave. A date, or a midnight of format 1, is that day's start in the present zone."""
    midnight_of_format_1 = f"""(
        SELECT moment.value + seconds FROM json_each(json_array(strftime('%s', {at}) + 0)) AS moment CROSS JOIN offsets
        WHERE offsets.pool = {pool} AND {event} < upgrade AND (moment.value + seconds) % 86400 = 0
            AND moment.value + seconds >= since AND moment.value + seconds < until AND NOT instr({at}, '.')
    )"""
    return f"""CASE WHEN {pool} NOT IN (SELECT pool FROM offsets) THEN {at} ELSE coalesce((
        SELECT strftime('%Y-%m-%dT%H:%M:%SZ', midnight.value - seconds, 'unixepoch')
        FROM json_each(json_array(coalesce(strftime('%s', {day}) + 0, {midnight_of_format_1}))) AS midnight
        CROSS JOIN offsets
        WHERE offsets.pool = {pool} AND present AND midnight.value >= since AND midnight.value < until
    ), {at}) END"""


_PAYLOAD = "coalesce(amended.payload, events.payload)"


def _field(name: str) -> str:
    return f"json_extract({_PAYLOAD}, '$.{name}')"


def _share(seat: str) -> str:
    return f"""CASE WHEN NOT instr({_PAYLOAD}, '"shares"') THEN 1.0 ELSE coalesce((
        SELECT json_extract(value, '$[1]') FROM json_each({_PAYLOAD}, '$.shares')
        WHERE json_extract(value, '$[0]') = {seat}.value
    ), 1.0) END"""


def _before(edge: str) -> str:
    """Whether the match is before one end of an annulment."""
    return f"rtrim(played.value, 'Z') < rtrim({edge}, 'Z')"


def _was_there(side: str) -> str:
    return f"""(NOT instr({_PAYLOAD}, '"shares"') OR EXISTS (
        SELECT 1 FROM json_each({side}.value, '$.players') AS member WHERE {_share("member")} > 0
    ))"""


def _came_last(side: str) -> str:
    return f"""(
        SELECT json_extract({side}.value, '$.rank') = max(json_extract(field.value, '$.rank'))
            AND json_extract({side}.value, '$.rank') > min(json_extract(field.value, '$.rank'))
        FROM json_each({_PAYLOAD}, '$.sides') AS field WHERE {_was_there("field")}
    )"""


def _annulled(side: str) -> str:
    return f"""EXISTS (
        SELECT 1 FROM json_each({side}.value, '$.players') AS mate CROSS JOIN annulments
        WHERE annulments.seated = mate.value AND annulments.pool = {_field("pool")} AND {_share("mate")} > 0
            AND NOT coalesce({_before("starts")}, 0) AND coalesce({_before("ends")}, 1)
            AND (NOT coalesce(keep_losses, 0) OR NOT {_came_last(side)})
    )"""


# A quick test that lets most matches by. `banned` lists every player who has an annulment, between commas.
_ANYBODY_ANNULLED = f"""banned IS NOT NULL AND EXISTS (
    SELECT 1 FROM json_each({_PAYLOAD}, '$.sides') AS own CROSS JOIN json_each(own.value, '$.players') AS mate
    WHERE instr(banned, ',' || mate.value || ',')
)"""
_ANNULMENTS = _in_force(
    "annul", "player", "pool", "start_day", "end_day", "keep_losses", start_at="start", end_at="end"
)
_PLAYED = _placed(_field("pool"), "coalesce(timed_by, events.number)", _field("at"), _field("day"))
_MATCH_SEATS = f"""
WITH
offsets AS (SELECT * FROM ({_ZONE_OFFSETS}) LIMIT -1),
merged AS (SELECT * FROM merged_players LIMIT -1),
voided AS (
    SELECT voided AS event FROM ({_in_force("void", voided="match")})
    UNION ALL
    SELECT value FROM ({_in_force("withdraw")}), json_each(payload, '$.matches')
),
undone_imports AS (
    SELECT nullif(json_group_object(json_extract(payload, '$.first') || '', event), '{{}}') AS undone_ranges
    FROM decision_log WHERE type = 'import' AND NOT in_force
),
annulled_people AS (
    SELECT coalesce(merged_into, player) AS person, pool, keep_losses,
        {_placed("ban.pool", "ban.event", "start_at", "start_day")} AS starts,
        {_placed("ban.pool", "ban.event", "end_at", "end_day")} AS ends
    FROM ({_ANNULMENTS}) AS ban LEFT JOIN merged USING (player) LIMIT -1
),
annulments AS (
    SELECT person AS seated, * FROM annulled_people
    UNION ALL
    SELECT merged.player, annulled_people.* FROM annulled_people JOIN merged ON merged.merged_into = person LIMIT -1
),
renames AS (
    SELECT max(renamed.event), whom.value AS player, text AS name
    FROM ({_in_force("rename", named="player", also="merged_into")}) AS renamed
    CROSS JOIN json_each(json_array(named, also)) AS whom
    LEFT JOIN merged AS a ON a.player = named LEFT JOIN merged AS b ON b.player = whom.value
    LEFT JOIN texts ON texts.event = renamed.event AND field = 'name'
    WHERE coalesce(a.merged_into, named) = coalesce(b.merged_into, whom.value) GROUP BY whom.value
)
SELECT events.number AS event, json_extract(events.payload, '$.pool') AS pool,
    json_extract(events.payload, '$.id') AS id, played.value AS at, side.key + 1 AS side,
    json_extract(side.value, '$.rank') AS rank, json_extract(side.value, '$.score') AS score,
    players.key AS player, coalesce(renames.name, players.name, players.key) AS name,
    {_field("day")} AS day, json_extract(side.value, '$.games') AS games,
    coalesce(json_extract(side.value, '$.advantage'), 0) AS advantage,
    coalesce({_field("weight")}, 1.0) AS weight,
    CASE WHEN instr({_PAYLOAD}, '"left"') THEN seat.value IN (SELECT value FROM json_each({_PAYLOAD}, '$.left'))
        ELSE 0 END AS has_left,
    {_share("seat")} AS share,
    CASE
        WHEN events.number IN voided THEN 'voided'
        WHEN undone_ranges IS NOT NULL AND EXISTS (
            SELECT 1 FROM json_each(undone_ranges) WHERE events.number BETWEEN CAST(key AS INTEGER) AND value
        ) THEN 'import undone'
        WHEN {_share("seat")} = 0 THEN 'absent'
        WHEN {_ANYBODY_ANNULLED} AND ({_annulled("side")} OR NOT EXISTS (
            SELECT 1 FROM json_each({_PAYLOAD}, '$.sides') AS other
            WHERE other.key != side.key AND {_was_there("other")} AND NOT {_annulled("other")}
        )) THEN 'annulled'
        WHEN amended.event THEN 'amended'
        ELSE 'counted'
    END AS status
FROM (SELECT ',' || group_concat(DISTINCT seated) || ',' AS banned FROM annulments)
CROSS JOIN undone_imports CROSS JOIN events
LEFT JOIN (SELECT * FROM amended_matches LIMIT -1) AS amended ON amended.event = events.number
CROSS JOIN json_each(json_array({_PLAYED})) AS played
CROSS JOIN json_each({_PAYLOAD}, '$.sides') AS side CROSS JOIN json_each(side.value, '$.players') AS seat
LEFT JOIN merged ON merged.player = seat.value
CROSS JOIN players ON players.number = coalesce(merged_into, seat.value)
LEFT JOIN renames ON renames.player = players.number
WHERE events.type = 'match'
"""

VIEWS = {
    "decision_log": _IN_FORCE,
    "merged_players": _MERGED,
    "amended_matches": _AMENDED,
    "match_seats": _MATCH_SEATS,
}
