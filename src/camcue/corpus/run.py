"""A corpus in, a file of results out, with nothing labelled twice."""

from collections.abc import Iterator
from contextlib import ExitStack, closing

from camcue import storage
from camcue.corpus.engines import Engine
from camcue.corpus.inputs import Inputs
from camcue.corpus.journal import Journal, explained_errors
from camcue.corpus.listing import Listing
from camcue.corpus.progress import Progress
from camcue.corpus.tasks import Outcome, Task
from camcue.errors import ModelError
from camcue.motion.exports import Failure, Record, Sequencing, check_target, write_results


def label_corpus(
    inputs: Inputs, engine: Engine, target: str | None, sequencing: Sequencing | None = None
) -> int:
    """Write the results to `target` in the order of `inputs`, or else print them. Gives how many failed."""
    if target:
        check_target(target := storage.place(target))
        check_target(target := inputs.shard.output(target) if inputs.shard else target, inputs.manifests())
    with explained_errors(target), ExitStack() as stack:
        listing = stack.enter_context(closing(Listing(inputs)))
        if target:
            check_target(target, videos=len(listing))
        journal = stack.enter_context(closing(Journal(target)))
        progress = stack.enter_context(closing(Progress(listing.source_count())))
        tasks = (Task(source, journal.stamps(source)) for source in listing.sources())
        outcomes = stack.enter_context(closing(engine(tasks, listing.source_count(), progress.show)))
        records = _in_order(listing, journal, _saved(outcomes, journal, progress), progress)
        if target:
            records = _sparing(records, target, journal, progress)
            write_results(records, target, columns=listing.columns(), sequencing=sequencing)
            journal.note_written(storage.version(target))
        else:
            for record in records:
                if not record.error:
                    progress.print(str(record.timeline()))
        return progress.failures


def _saved(outcomes: Iterator[Outcome], journal: Journal, progress: Progress) -> Iterator[Outcome]:
    """Each once it is safe in the journal. Failures are not kept, so the next run tries them again."""
    model = None
    for outcome in outcomes:
        if outcome.model != (model := model or outcome.model):
            raise ModelError(
                "The workers' models or versions of camcue differ, or have changed during the run; "
                "make them alike, then run the same command again."
            )
        if outcome.stamp and outcome.rows:
            journal.save(outcome.source, outcome.stamp, outcome.rows)
        progress.count(outcome)
        yield outcome


def _in_order(
    listing: Listing, journal: Journal, outcomes: Iterator[Outcome], progress: Progress
) -> Iterator[Record]:
    """Outcomes that overtake a long film wait on disk."""
    for entry in listing:
        source, error, stamp = storage.absolute(entry.video), entry.error, None
        if not error:
            while not (outcome := listing.outcome(source)):
                listing.settle(next(outcomes))
            error, stamp = outcome.error, outcome.stamp
        if stamp:
            yield Record([row | {"video": entry.video} for row in journal.rows(source, stamp)], entry.columns)
        elif error:
            progress.fail(error)
            yield Record(Failure(entry.video, error).rows(), entry.columns)


def _sparing(
    records: Iterator[Record], target: str, journal: Journal, progress: Progress
) -> Iterator[Record]:
    """After the last record, keep any `target` that the journal could not write again."""
    yield from records
    if storage.version(target) not in (None, journal.written()):
        progress.warn(f"The {target} that was there is kept as {storage.set_aside(target)}.")
