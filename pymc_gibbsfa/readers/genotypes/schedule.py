"""Run a job on the pieces of some files, in threads or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event, Lock
from typing import Any

from tqdm.auto import tqdm

from pymc_gibbsfa.readers.genotypes.regions import Regions
from pymc_gibbsfa.readers.genotypes.source import Source

PIECES_PER_CORE = 2
QUIET_SECONDS = 2
type Job = Callable[[Source], Any]  # makes an object with add(batch) and a result


@dataclass(frozen=True)
class Workers:
    cores: int | None = None
    client: Any = None
    progressbar: bool = True

    def run(self, job: Job, sources: Sequence[Source], regions: Regions | None) -> Iterator[Any]:
        """Yield the result of each piece, in the order of the files."""
        cores = self.cores or self._available()
        wanted = -(-PIECES_PER_CORE * cores // len(sources)) if cores > 1 else 1
        tasks = [(i, x) for i, source in enumerate(sources) for x in source.pieces(wanted, regions)]
        with tqdm(
            total=sum(piece.size for _, piece in tasks),
            desc="Reading",
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
            delay=QUIET_SECONDS,
            leave=False,
            disable=not self.progressbar,
        ) as bar:
            if self.client is None:
                yield from _in_threads(job, sources, tasks, cores, bar)
            else:
                yield from _on_cluster(job, sources, tasks, cores, bar, self.client)

    def _available(self) -> int:
        if self.client is not None:
            return max(sum(self.client.nthreads().values()), 2)
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1


def _run_piece(job: Job, source: Source, piece: Any, advance: Any = None) -> Any:
    worker = job(source)
    for batch in source.batches(piece):
        worker.add(batch)
        if advance:
            advance(batch.size)
    return worker.result


def _in_threads(job: Job, sources: Sequence[Source], tasks: list, cores: int, bar: Any) -> Iterator:
    stop, lock = Event(), Lock()

    def advance(size: float) -> None:
        if stop.is_set():
            raise CancelledError
        with lock:
            bar.update(size)

    with ThreadPoolExecutor(cores) as pool:
        try:
            futures = (pool.submit(_run_piece, job, sources[i], x, advance) for i, x in tasks)
            for future in _ahead(futures, 2 * cores):
                yield future.result()
        finally:  # after an error or an interrupt, the others stop at their next batch
            stop.set()


def _on_cluster(
    job: Job, sources: Sequence[Source], tasks: list, cores: int, bar: Any, client: Any
) -> Iterator:
    sent_job, *sent = client.scatter([job, *sources], broadcast=True, hash=False)
    futures = (client.submit(_run_piece, sent_job, sent[i], x, pure=False) for i, x in tasks)
    for future, (_, piece) in zip(_ahead(futures, 2 * cores), tasks, strict=True):
        yield future.result()
        bar.update(piece.size)


def _ahead(futures: Iterator[Any], count: int) -> Iterator[Any]:
    """Submit only so many in advance, so that results do not pile up in memory."""
    waiting: deque[Any] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
