"""Every route of the desk."""

from . import changes, dispute, downloads, enter, overview, sign_in

ROUTERS = [
    sign_in.router,
    sign_in.members_router,
    sign_in.officers_router,
    enter.router,
    dispute.router,
    overview.router,
    changes.router,
    downloads.router,
]
