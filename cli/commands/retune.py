"""Trying other settings."""

from typing import Any

from ...projections.facade import RatingLedger
from .. import options
from ..options import command


@command("club.db --tau 0.3")
@options.question
@options.paging
@options.offset
@options.settings
def replay(ledger: RatingLedger, settings: dict[str, Any], **given: Any) -> Any:
    """Re-run history with other settings, and show who would move. Writes nothing."""
    return ledger.replay(**given, **settings)
