"""`evaluate`: scores and an error report for a pipeline on a gold corpus."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..atomic_write import is_stdout, open_output
from ..corpus.files.discovery import Split
from ..corpus.files.streams import ReadOptions
from ..corpus.reading import select_corpus_files
from ..errors import UserError
from ..evaluation.metrics import compute_metrics
from ..evaluation.predictions import check_gold_annotations, predict_sentences
from ..evaluation.report import render_report
from ..evaluation.tables import format_metrics, format_warnings
from ..pipeline.loading import get_components_by_attr, list_pipeline_files
from .compile.run import load_with_compile_jobs
from .console import print_message, report_skipped_files
from .corpora import read_corpus
from .output_paths import check_output_file
from .treebank_cache import resolve_treebanks


def evaluate_pipeline(
    model: str,
    paths: Sequence[Path],
    options: ReadOptions,
    *,
    metrics_path: Path | None,
    report_path: Path | None,
) -> None:
    """Print the scores of `model` on the corpus at `paths`, or on a directory's test split."""
    outputs = [path for path in (metrics_path, report_path) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise UserError("--output and --report name the same file")
    nlp = load_with_compile_jobs(model)
    selection = select_corpus_files(resolve_treebanks(paths)[0], options, split=Split.TEST)
    files = report_skipped_files(selection)
    for path in outputs:
        check_output_file(path, files + list_pipeline_files(model))
    attrs = list(get_components_by_attr(nlp))
    sentences = [*sentences for sentences in read_corpus(files, options, attrs).values()]
    check_gold_annotations(sentences, attrs)
    predictions = predict_sentences(nlp, sentences, with_confidence=bool(outputs))
    metrics = compute_metrics(predictions)
    warnings = format_warnings(metrics)
    if not metrics["attrs"]:
        raise UserError(warnings[0])
    contents = {}
    if metrics_path:
        contents[metrics_path] = json.dumps(metrics, ensure_ascii=False, indent=2) + "\n"
    if report_path:
        title = f"{Path(model).name or model} on {', '.join(path.name for path in paths)}"
        contents[report_path] = render_report(predictions, metrics, title)
    with ExitStack() as exit_stack:
        for path, text in contents.items():
            file = exit_stack.enter_context(open_output(path))
            file.write(text.encode(errors="replace"))
            file.flush()
    for path in outputs:
        print_message(f"Wrote {path}")
    (print_message if any(map(is_stdout, outputs)) else print)(format_metrics(metrics))
    for warning in warnings:
        print_message(f"warning: {warning}")
