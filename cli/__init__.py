"""How people reach the ledger: commands, pages and HTTP. No rules live here."""
