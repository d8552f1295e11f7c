"""Spotting a batch of recordings, resuming where an earlier run stopped."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from signdex.batches.outputs import Output, PathName, find_recordings
from signdex.batches.remote import spot_with_cluster
from signdex.batches.results import FileResult
from signdex.batches.settings import SpotSettings
from signdex.batches.work import Passage, Work
from signdex.dictionary import DictionaryLike
from signdex.errors import InputError, SigndexError, explain
from signdex.formats.transcripts import write_transcripts
from signdex.support.jobs import Outcome, run_jobs
from signdex.support.writing import OutputFolder, check_not_inputs


class Batch:
    """Recordings and folders to spot. Making one refuses wrong usage, and does no work yet."""

    def __init__(
        self,
        queries: PathName | Iterable[PathName],
        settings: SpotSettings | None = None,
        output: Output | None = None,
    ) -> None:
        self.settings, self.output = settings or SpotSettings(), output or Output()
        given = [queries] if isinstance(queries, str | PathLike) else queries
        self._recordings = find_recordings(given)
        self.queries = [one.query for one in self._recordings]
        self._targets = self.output.targets(self._recordings)
        if isinstance(like := self.settings.like, str | PathLike):
            check_not_inputs(
                filter(None, (self.output.file, *self._targets.values())), [Path(like)]
            )
        if self.output.plot:
            from signdex.spotting.epenthesis.plot import check_plot_name

            check_plot_name(self.output.plot)
            if self.settings.person == "all":
                raise SigndexError("a plot shows one signer. Choose the left or the right.")

    def run(
        self,
        dictionary: DictionaryLike = None,
        jobs: int | None = None,
        *,
        skip_kept: bool = True,
        cluster: str | None = None,
    ) -> Generator[FileResult, None, None]:
        """Yield a result for each of `queries`, in order. A file for them all is written last.

        A file in the output folder that this same job made is kept, and its recording is spotted
        only without `skip_kept`. Any other file that is in the way is that recording's error.
        """
        output = self.output
        output.check_ready(self._recordings)
        work = replace(
            Work.prepare(dictionary, self.settings), plot=output.plot, force=output.force
        )
        sources = {target: Path(query) for query, target in self._targets.items()}
        folder = (
            OutputFolder(output.folder, sources, work.fingerprint(), force=output.force)
            if output.folder
            else None
        )
        there = dict(self._already_there(folder)) if folder else {}
        spot_kept = output.plot or not skip_kept
        done = {query: one for query, one in there.items() if one.error or not spot_kept}
        to_come = Counter(self.queries)
        waiting = [Passage(query) for query in to_come if query not in done]
        spotted = []
        if cluster is None:
            outcomes = run_jobs(work, waiting, jobs, label="Recordings")
        else:
            outcomes = spot_with_cluster(work, waiting, jobs, cluster)
        with closing(outcomes):
            for query in self.queries:
                # Each is saved as it is finished, so that stopping loses only those in hand.
                while query not in done:
                    outcome = next(outcomes)
                    done[outcome.input.query] = self._saved(outcome, folder, there)
                to_come[query] -= 1
                result = done[query] if to_come[query] else done.pop(query)
                if output.file and not result.error and not to_come[query]:
                    spotted.append(result.transcript())
                yield result
        if output.file and spotted:
            write_transcripts(spotted, output.file, into=output.into, force=output.force)

    def _already_there(self, folder: OutputFolder) -> Iterator[tuple[str, FileResult]]:
        for query, target in self._targets.items():
            try:
                if folder.keeps(target):
                    remarks = folder.remarks_on_kept(target)
                    yield query, FileResult(query, output=target, kept=True, remarks=remarks)
            except InputError as error:
                yield query, FileResult(query, error=explain(error, query))

    def _saved(
        self,
        outcome: Outcome[Passage, FileResult],
        folder: OutputFolder | None,
        there: dict[str, FileResult],
    ) -> FileResult:
        query, result = outcome.input.query, outcome.value
        if result is None:
            return FileResult(query, error=explain(str(outcome.error), query))
        if folder is None:
            return result
        if query in there:
            return replace(there[query], people=result.people)
        target = self._targets[query]
        try:
            # One recording may be named in two ways, and its file is then written once.
            if folder.keeps(target):
                return replace(result, output=target, kept=True)
            with folder.writing(target) as remarks:
                write_transcripts([result.transcript()], target, force=self.output.force)
        except InputError as error:
            return FileResult(query, error=explain(error, query))
        return replace(result, output=target, remarks=remarks)


def spot_files(
    queries: PathName | Iterable[PathName],
    dictionary: DictionaryLike = None,
    *,
    output: PathName | None = None,
    format: str | None = None,
    into: PathName | None = None,
    force: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    **settings: Any,
) -> list[FileResult]:
    """Spot recordings and folders of them, as `signdex spot` does. `settings` are SpotSettings'.

    A recording that fails has an `error`, and the rest are still done. `cluster` is the address
    of a Dask scheduler, whose workers then track the videos.
    """
    to_write = Output(output, format, None if into is None else Path(into), force=force)
    batch = Batch(queries, SpotSettings(**settings), to_write)
    return list(batch.run(dictionary, jobs, cluster=cluster))
