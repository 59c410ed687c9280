"""A dataset's questions for other tools: an lmms-eval task, and LLaVA-style conversations."""

import glob
import json
import shutil
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from camcue.dataset import lmms_task
from camcue.dataset.sample import SPLITS
from camcue.dataset.schema import Question
from camcue.dataset.store import Dataset

TASK = "camcue_vqa"

_TASK_YAML = """\
task: {task}
dataset_path: json
dataset_kwargs:
  data_files:
    test: {questions}
test_split: test
output_type: generate_until
doc_to_visual: !function utils.doc_to_visual
doc_to_text: !function utils.doc_to_text
doc_to_target: answer
process_results: !function utils.process_results
cluster_key: scene
generation_kwargs:
  max_new_tokens: 16
  do_sample: false
  temperature: 0
metric_list:
  - metric: accuracy
    aggregation: mean
    higher_is_better: true
  - metric: unparsed
    aggregation: mean
    higher_is_better: false
"""


def export_questions(dataset: Dataset, target: Path) -> None:
    """Write `videos/`, `llava/<split>.json` and `lmms_eval/` into `target`."""
    for name in ("videos", "llava", "lmms_eval"):
        (target / name).mkdir(parents=True, exist_ok=True)
    for sample in tqdm(dataset.samples(), "Exporting", leave=False, disable=None):
        (target / _video(sample.id)).write_bytes(dataset.video(sample.id))
    for split in SPLITS:
        conversations = [_conversation(question) for question in dataset.questions(split)]
        (target / "llava" / f"{split}.json").write_text(json.dumps(conversations, indent=1) + "\n")

    task = target.resolve() / "lmms_eval"
    rows = (
        asdict(question) | {"video": _video(question.segment_id)} for question in dataset.questions("test")
    )
    (task / "test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    quoted = json.dumps(glob.escape(str(task / "test.jsonl")), ensure_ascii=False)  # JSON is YAML too
    (task / f"{TASK}.yaml").write_text(_TASK_YAML.format(task=TASK, questions=quoted), "utf-8")
    shutil.copyfile(lmms_task.__file__, task / "utils.py")


def _video(segment_id: str) -> str:
    return f"videos/{segment_id}.mp4"


def _conversation(question: Question) -> dict[str, object]:
    turns = [
        {"from": "human", "value": f"<video>\n{question.prompt}"},
        {"from": "gpt", "value": question.answer},
    ]
    return {"id": question.id, "video": _video(question.segment_id), "conversations": turns}
