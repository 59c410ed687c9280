"""Timelines as files: JSON Lines, CSV, Parquet, WebVTT and OpenTimelineIO."""

from camcue.motion.exports.markers import Media, Sequencing
from camcue.motion.exports.records import Failure, Record, Result
from camcue.motion.exports.write import check_target, write_results

__all__ = ["Failure", "Media", "Record", "Result", "Sequencing", "check_target", "write_results"]
