"""A small ledger that uses every type of event."""

from rating_ledger.projections import RatingLedger

WHO = {"by": "secretary"}
WHY = WHO | {"reason": "A ruling"}


def build(path, folder):
    sheet = folder / "spring.csv"
    rows = [
        "s1,2026-03-02,ann,bo,3,1",
        "s2,2026-03-03,cy,Zoë,0,0",
        "s3,2026-03-10,bo,cy,2,4",
        "s4,2026-03-17,Zoë,anne,1,0",
    ]
    sheet.write_text("\n".join(["id,date,home_team,away_team,home_score,away_score", *rows]), encoding="utf-8")
    with RatingLedger.create(path, timezone="Europe/Oslo", advantage=40, margin_scale=2, **WHO) as club:
        club.seed("ann", 1700, 120, **WHO)
        club.import_files(sheet, **WHO)
        club.record(
            [["ann", "bo"], ["cy", "u7"]],
            at="2026-03-24T19:30",
            id="d1",
            names={"u7": "Di"},
            metadata={"court": 2},
            **WHO,
        )
        club.record(["cy", "ed", "bo", "u7"], ranks=[1, 2, 2, 4], at="2026-03-25", **WHO)
        club.add_pool("blitz", mode="live", algorithm="glicko1", **WHO)
        club.record(["bo", "ann"], at="2026-03-04T12:00:00.25", pool="blitz", **WHO)
        club.close_periods("2026-03-29", **WHO)
        club.publish(**WHO)
        club.configure(tau=0.8, start="2026-03-16", **WHY)
        club.undo(club.void("s1", **WHY).event, **WHY)
        club.void("s2", **WHY)
        club.amend("s3", ranks=[1, 2], scores=[4, 2], at="2026-03-11", **WHY)
        club.annul("ed", start="2026-03-25", end="2026-03-25", **WHY)
        club.merge("anne", "ann", **WHY)
        club.adjust("cy", -25, at="2026-03-18", **WHY)
        club.season(fraction=0.2, rd=200, at="2026-03-30", **WHY)
        club.hide("Zoë", **WHY)
        club.rename("bo", "Bo B", **WHY)
        club.erase("Di", typed=True, **WHO)
