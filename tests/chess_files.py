"""Writes small tournaments as TRF and PGN. A game is (round, white, black, result), and a player (id, name, rating)."""

from datetime import date, timedelta

ANN, BOB = ("101", "Archer, Ann", 2010), ("102", "Baker, Bob", 1900)
CARLA, DEV, EVE = ("103", "Cole, Carla", 1750), ("104", "Dunn, Dev", 1600), ("105", "Ellis, Eve", 2200)
MEMBERS = [ANN, BOB, CARLA, DEV, EVE]
MARCH = date(2026, 3, 6)


def round_robin(a, b, c, d):
    return [
        (1, a, d, "1-0"),
        (1, b, c, "1/2-1/2"),
        (2, a, b, "1-0"),
        (2, d, c, "0-1"),
        (3, c, a, "0-1"),
        (3, b, d, "1-0"),
    ]


GAMES = round_robin(ANN, BOB, CARLA, DEV)


def members(path, players=MEMBERS):
    path.write_text("id,name,rating,rd\n" + "".join(f'{id},"{name}",{rating},60\n' for id, name, rating in players))
    return path


def trf(path, name, games=GAMES, start=MARCH, dated_rounds=True):
    players = list(dict.fromkeys(player for game in games for player in game[1:3]))
    days = [start + timedelta(n) for n in range(max(game[0] for game in games))]
    lines = [f"012 {name}", f"042 {days[0]:%Y/%m/%d}", f"052 {days[-1]:%Y/%m/%d}"]
    if dated_rounds:
        lines.append("132".ljust(89) + "".join(f"  {day:%y/%m/%d}" for day in days))
    for number, player in enumerate(players, 1):
        rounds = [" " * 10] * len(days)
        for round, white, black, result in games:
            if player in (white, black):
                mark = {"1-0": "10", "0-1": "01", "1/2-1/2": "=="}[result][player == black]
                other = players.index(black if player == white else white) + 1
                rounds[round - 1] = f"  {other:4} {'w' if player == white else 'b'} {mark}"
        id, own, rating = player
        lines.append(
            f"001 {number:4}      {own:33} {rating or '':>4} IRL {id:>11} {'':10}  0.0 {number:4}" + "".join(rounds)
        )
    path.write_text("\n".join(lines) + "\n")
    return path


def pgn(path, name, games=GAMES, start=MARCH):
    tags = '[Event "{}"]\n[Date "{:%Y.%m.%d}"]\n[Round "{}"]\n[White "{}"]\n[Black "{}"]\n[Result "{}"]\n\n{}\n'
    texts = (tags.format(name, start + timedelta(r - 1), r, w[1], b[1], result, result) for r, w, b, result in games)
    path.write_text("\n".join(texts))
    return path
