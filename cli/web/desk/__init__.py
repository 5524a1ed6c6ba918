"""The pages that write: members enter and dispute results, and officers keep the ledger.

`sessions` says who is signed in, and `routing` holds every route to that. Each of an officer's changes is a `Job`,
which `confirming` shows as a form, then as a preview, and then carries out. Every address is at the top level, so
that links can be relative.
"""
