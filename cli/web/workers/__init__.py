"""The processes that hold the ledger open, and the queues in front of them."""
