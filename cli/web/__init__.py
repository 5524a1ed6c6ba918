"""The server: a FastAPI application whose routes hand their work to worker processes.

A request passes through `connections` (time limits), `gate` (who is asking, sizes, headers) and a route in `api/` or
`site/`. The route takes a `Reader` or `Writer` from `dependencies`, which queues a function in one of the lanes of
`workers/`. Whatever is raised on the way becomes JSON or a page in `refusals`.
"""
