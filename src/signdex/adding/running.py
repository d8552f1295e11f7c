"""`signdex.add`."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from filelock import FileLock, Timeout

from signdex.adding import storing
from signdex.adding.flags import listed_flag
from signdex.adding.planning import Plan, plan_adding, plan_sync
from signdex.adding.report import AddReport, Event
from signdex.adding.sources import Choices, read_sources
from signdex.adding.wanted import Source
from signdex.dictionary import Dictionary
from signdex.dictionary.database import Database
from signdex.dictionary.provenance import Held, held_examples
from signdex.errors import SigndexError
from signdex.messages import count
from signdex.searching import Searcher
from signdex.tracking import Person

LOCK_NAME = ".adding.lock"
SCRATCH_NAME = ".adding"

PathName = str | PathLike[str]


def add(
    sources: PathName | Iterable[PathName],
    dictionary: Dictionary | PathName,
    *,
    videos: PathName | None = None,
    tiers: Sequence[str] = (),
    tracker: str = "neural",
    person: Person = None,
    jobs: int | None = None,
    cluster: str | None = None,
    keep_video: bool | None = None,
    sync: bool = False,
    force: bool = False,
    dry_run: bool = False,
    listener: Callable[[Event], None] | None = None,
) -> AddReport:
    """Add recordings, folders, lists, exports and ELAN files to a dictionary, made if it is new.

    An input that fails is in the report, and the rest are still added. With `sync`, what came
    from these lists and folders before is made to match them, and `force` lets that withdraw much
    of it. `listener` is told of each event as it happens.

    `videos` is the folder of an export's videos, and `tiers` chooses among an ELAN file's. Clips
    are kept unless `keep_video` is False, or was so when these sources were added before.
    `cluster` is the address of a Dask scheduler, whose workers then track and cut.
    """
    given = [sources] if isinstance(sources, str | PathLike) else sources
    paths = [Path(source) for source in given]
    choices = Choices(None if videos is None else Path(videos), tiers, person)
    report = AddReport(listener=listener)

    def make_plan(opened: Dictionary | None) -> tuple[list[Source], list[Held], Plan]:
        found = read_sources(paths, choices, report)
        held = held_examples(opened.database) if opened else []
        return found, held, _plan(opened, found, held, report, sync, force)

    if dry_run:
        exists = isinstance(dictionary, Dictionary) or Database(Path(dictionary)).exists()
        *_, plan = make_plan(Dictionary.open(dictionary) if exists else None)
        storing.tell_refiled(plan, report)
        for wanted, replaced in plan.new.items():
            storing.tell_new(wanted, replaced, report)
    else:
        opened = dictionary if isinstance(dictionary, Dictionary) else Dictionary.create(dictionary)
        opened.sweep()  # also refuses a read-only dictionary before any work is done
        with _only_adder(opened, report), _scratch(opened) as scratch:
            found, held, plan = make_plan(opened)
            if keep_video is None:
                keep_video = _kept_video_before(found, held, plan, report)
            storing.refile(opened, found, plan)
            storing.tell_refiled(plan, report)
            adder = storing.Adder(opened, plan, tracker, keep_video, scratch, report, cluster)
            superseded = adder.run(jobs)
            # Last, since a new example may need the Track of one that goes.
            opened.remove(examples=[example.id for example in superseded + plan.withdrawn])
            _describe(opened, report)
    for example in plan.withdrawn:
        report.tell("withdrawn", f"{example.filing.label}: {example.filing.source}")
    if cuts := sum(
        not w.filing.public and listed_flag(w.filing.notes) is None
        for w, old in plan.new.items()
        if not old
    ):
        report.tell("note", f"Private until `signdex publish`: {count(cuts, 'new example')}.")
    return report


def _kept_video_before(
    sources: Sequence[Source], held: Sequence[Held], plan: Plan, report: AddReport
) -> bool:
    """One forgotten option should not store the faces that a keeper has kept out so far."""
    origins = ({source.origin for source in sources} | plan.former_origins) - {""}
    before = [one.example for one in held if one.is_filmed and one.example.filing.origin in origins]
    if not before or any(example.video for example in before):
        return True
    if plan.new:
        report.tell("note", "Storing tracks only, as before. Give --video to store clips too.")
    return False


def _plan(
    dictionary: Dictionary | None,
    sources: Sequence[Source],
    held: Sequence[Held],
    report: AddReport,
    sync: bool,
    force: bool,
) -> Plan:
    plan = (plan_sync if sync else plan_adding)(sources, held)
    if dictionary and plan.former_origins:
        names = dictionary.origins()
        for origin in plan.former_origins:
            report.tell("note", f"Taken as a new version of {names[origin]}, added before.")
    if plan.is_mass_removal and not force:
        raise SigndexError(
            f"this sync would withdraw {count(len(plan.withdrawn), 'example')}, so the list or "
            "folder may be incomplete. Nothing was changed. See them with --dry-run --force, and "
            "withdraw them with --force."
        )
    report.held = plan.held
    return plan


@contextmanager
def _only_adder(dictionary: Dictionary, report: AddReport) -> Iterator[None]:
    """Two at once would track the same files. Other kinds of writer need not wait."""
    lock = FileLock(dictionary.folder / LOCK_NAME)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        report.tell("note", f"Waiting for another `signdex add` to finish in {dictionary.folder}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _scratch(dictionary: Dictionary) -> Iterator[Path]:
    """For half-written clips. Inside the dictionary, the next run finds what a killed one left."""
    folder = dictionary.folder.absolute() / SCRATCH_NAME
    folder.mkdir(exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _describe(dictionary: Dictionary, report: AddReport) -> None:
    """Fill the default method's caches by searching once, so that no user waits for them."""
    if not dictionary.about().examples:
        return
    searcher = Searcher(dictionary)
    try:
        for _, segment in dictionary.segments(searcher.prepare().examples.example_ids[-1:]):
            searcher.rank(segment, top=1)
    except SigndexError as error:
        report.tell("warning", str(error))
