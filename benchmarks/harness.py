"""Time one of our calls beside its peer."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

HEADER = (
    "| Case | Rows | Time | Peak memory | Peer or baseline | Times as fast | Target |\n"
    "| --- | ---: | ---: | ---: | --- | ---: | ---: |"
)


def best_time(call: Callable[[], object]) -> float:
    """The quickest of several runs, after one that pays for imports and caches."""
    times = []
    while (
        len(times) < 2 or len(times) < 40 and sum(times) < 1.5 or len(times) < 4 and sum(times) < 8
    ):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(call: Callable[[], object]) -> int:
    """What Python and NumPy allocate during the call."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@dataclass(frozen=True)
class Case:
    name: str
    rows: int
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    target: float | None = None
    """Our rate over the peer's; 1/3 means at most three times its time."""
    peer_rows: int | None = None
    """A slow peer is timed on this many of the rows, and compared by rate."""
    in_process: bool = True

    def measure(self) -> str:
        seconds = best_time(self.ours)
        peer_seconds = best_time(self.peer) * (self.rows / self.peer_rows if self.peer_rows else 1)
        ratio = peer_seconds / seconds
        memory = f"{peak_bytes(self.ours) / 1e6:,.1f} MB" if self.in_process else ""
        target = "" if self.target is None else f"{self.target:.3g}"
        missed = " **missed**" if self.target and ratio < self.target else ""
        shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
        cells = (self.name, f"{self.rows:,}", f"{seconds * 1e3:,.1f} ms", memory, self.peer_name)
        return f"| {' | '.join(cells)} | {shown} | {target}{missed} |"
