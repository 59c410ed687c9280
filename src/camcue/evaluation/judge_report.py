"""The paper's comparison of prompts as one run. A judge that fails its trial gives no scores."""

import gc
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from statistics import fmean

from camcue.evaluation.answers import AnswerLog, Remembering, remembering_videollm
from camcue.evaluation.intervals import mean_interval
from camcue.evaluation.judge import CRITERIA, PAIRS_TO_PASS, Case, Trial, Verdict, judge_all, try_judge
from camcue.evaluation.judge_faithfulness import faithfulness_table
from camcue.evaluation.judge_texts import TEXTS, Described, describe_all, find_clips
from camcue.evaluation.report import Report, Table
from camcue.language.models import load_chat
from camcue.language.revisions import model_record
from camcue.motion.timeline import Timeline
from camcue.training.folders import claim


@dataclass(frozen=True)
class Judging:
    source: str  # a dataset, a video or a folder of videos
    split: str = "test"
    limit: int | None = None
    model: str | None = None
    server: str | None = None
    judge: str | None = None  # without it or its server, the model judges its own texts
    judge_server: str | None = None


def run_judging(
    judging: Judging, label: Callable[[Path], Timeline], cache: Path, folder: Path | None
) -> Report:
    clips = find_clips(judging.source, judging.split, judging.limit)
    clips = chain([next(clips)], clips)  # so that a wrong source is found out before any model loads
    settings = {"experiment": "judge", **asdict(judging)}
    del settings["server"], settings["judge_server"]  # the models' records have them, without passwords
    if folder:
        claim(folder, settings)

    has_judge = judging.judge or judging.judge_server
    name, server = (judging.judge, judging.judge_server) if has_judge else (judging.model, judging.server)
    if name and not server:
        model_record(name)  # likewise a wrong judge, which is loaded only once the writer has made room
    writer = remembering_videollm(judging.model, judging.server, cache)
    described = describe_all(writer, clips, label)
    settings["model"] = writer.record
    del writer
    gc.collect()

    chat = load_chat(name, server)
    judge = Remembering(chat, model_record(chat.name, server), AnswerLog(cache))
    trial = try_judge(judge)
    verdicts = {text: judge_all(judge, _cases(described, text)) for text in TEXTS if trial.passed}
    tables = [_trial_table(trial, chat.name), faithfulness_table(described)]
    if trial.passed:
        tables.insert(1, _scores_table(verdicts, [one.clip.scene for one in described]))
    report = Report(settings | {"judge": judge.record}, tables)
    if folder:
        report.save(folder, "judge")
        texts = ({"clip": one.clip.name, "truth": str(one.truth), **one.texts} for one in described)
        (folder / "texts.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in texts))
        every = chain(*trial.pairs, *verdicts.values())
        replies = ({"prompt": one.case.prompt, "reply": one.reply, "final": one.final} for one in every)
        (folder / "verdicts.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in replies))
    return report


def _cases(described: Sequence[Described], text: str) -> list[Case]:
    return [
        Case([[s.labels for s in shot] for shot in one.truth.shots()], one.texts[text]) for one in described
    ]


def _trial_table(trial: Trial, name: str) -> Table:
    margins, count = trial.margins, len(trial.pairs)
    won, lost = sum(margin > 0 for margin in margins), sum(margin < 0 for margin in margins)
    outcome = "passed" if trial.passed else "failed, so it gives no scores"
    return Table(
        f"A judge must prefer a text to its copy with swapped directions in {PAIRS_TO_PASS} of {count} pairs",
        ["Judge", "Right one higher", "Tied", "Swapped one higher", "Invalid reply", "Trial"],
        [[name, won, len(margins) - won - lost, lost, count - len(margins), outcome]],
    )


def _scores_table(verdicts: dict[str, list[Verdict]], scenes: Sequence[str]) -> Table:
    rows = []
    for text, said in verdicts.items():
        valid = {row: verdict.grades for row, verdict in enumerate(said) if verdict.grades}
        cells: list[object] = [""] * (len(CRITERIA) + 1)
        if valid:
            finals = [verdict.final for verdict in said if verdict.final]
            cells = [fmean(grades[name] for grades in valid.values()) for name in CRITERIA]
            cells.append(mean_interval(finals, [scenes[row] for row in valid]))
        rows.append([text, *cells, len(said) - len(valid)])
    title = (
        f"Mean grades of {len(scenes):,} clips, from 1 to 5, without invalid replies; 95% intervals by scene"
    )
    return Table(title, ["Text", *map(str.capitalize, CRITERIA), "Final", "Invalid"], rows)
