"""Every router of the API."""

from . import admin, federation, forecasts, health, matches, questions, ratings
from .routing import ApiRoute

ROUTERS = [
    matches.router,
    ratings.router,
    questions.router,
    forecasts.router,
    health.router,
    admin.router,
    federation.router,
    federation.member_router,
    federation.officer_router,
]
ROUTES = {route.name: route for router in ROUTERS for route in router.routes if isinstance(route, ApiRoute)}
