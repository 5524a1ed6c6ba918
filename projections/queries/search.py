"""Finding players by part of a name."""

from ...ledger import spelling
from ..answers.ratings import Found
from ..people import who
from ..transaction import Reading


def find_players(tx: Reading, text: str, limit: int) -> Found:
    people = tx.people()
    numbers = people.search(spelling.checked(text, "search"), limit + 1)
    return Found(players=[who(name) for name in people.names(numbers[:limit]).values()], more=len(numbers) > limit)


def namesakes(tx: Reading, name: str) -> Found:
    people, form = tx.people(), spelling.fold(name)
    numbers = {people.decisions.who(each.player) for each in tx.names.spelled(form)}
    alike = [who(found) for found in people.names(sorted(numbers)).values() if spelling.fold(found.name) == form]
    return Found(players=alike, more=False)
