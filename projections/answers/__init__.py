"""What the ledger answers. The same models serve Python, --json and HTTP."""
