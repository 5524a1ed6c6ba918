"""/metrics, in Prometheus's text format. No label holds anything that a visitor chose."""

from collections.abc import Iterator
from functools import cache

from fastapi import APIRouter, Request, Response
from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import Scope

from .access import THIS_MACHINE
from .errors import UnauthorizedError
from .guards import GuardedRoute, visitor_of
from .workers.lanes import Lane

_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"
_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self, lanes: list[Lane]) -> None:
        self.registry = CollectorRegistry()
        self.registry.register(LaneCollector(lanes))
        ProcessCollector(registry=self.registry)
        self._requests = Histogram(
            "rating_ledger_request_seconds",
            "Requests, by the time taken to answer them.",
            ["method", "route", "status"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self._series = cache(self._requests.labels)  # finding a series costs more than adding to it

    def count_request(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in ("GET", "POST") else "other"
        route = scope["route"].path if "route" in scope else "other"
        self._series(method, route, status).observe(seconds)


class LaneCollector(Collector):
    def __init__(self, lanes: list[Lane]) -> None:
        self._lanes = lanes

    def collect(self) -> Iterator[Metric]:
        jobs = GaugeMetricFamily("rating_ledger_jobs", "Jobs that are waiting or running.", labels=["lane"])
        busy = GaugeMetricFamily("rating_ledger_busy_seconds", "The age of the oldest running job.", labels=["lane"])
        workers = GaugeMetricFamily("rating_ledger_workers", "Worker processes that are alive.", labels=["lane"])
        starts = CounterMetricFamily("rating_ledger_worker_starts", "Worker processes started.", labels=["lane"])
        for lane in self._lanes:
            labels = [lane.kind.name]
            jobs.add_metric(labels, len(lane.queue))
            busy.add_metric(labels, lane.busy_seconds)
            workers.add_metric(labels, sum(worker.running for worker in lane.workers))
            starts.add_metric(labels, sum(worker.starts for worker in lane.workers))
        yield from (jobs, busy, workers, starts)


router = APIRouter(route_class=GuardedRoute, include_in_schema=False)


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    """A collector on the server's own machine needs no token, so it need not be trusted with one that can write."""
    visitor = visitor_of(request)
    # Unless it is told otherwise, nginx names no visitor, and it speaks HTTP/1.0, which no collector does.
    is_local = visitor.network == THIS_MACHINE and request.scope["http_version"] != "1.0"
    if not (visitor.has_token or is_local):
        raise UnauthorizedError("The metrics need a token, unless they are read from the server's own machine.")
    return Response(generate_latest(request.app.state.metrics.registry), media_type=_TEXT_FORMAT)
