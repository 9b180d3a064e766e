"""The `relatum` command. Everything heavy is imported inside a command, so that --help is quick."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from relatum.app import graph_commands
from relatum.app.display import use_utf8
from relatum.app.options import (
    Column,
    Corpus,
    Documents,
    File,
    Format,
    Header,
    Pipeline,
    Rerank,
    Run,
    Sheet,
    SkipBadRows,
    Target,
    Workers,
)
from relatum.graph.graph import Graph
from relatum.graph.store import is_graph
from relatum.runtime.errors import RelatumError
from relatum.storage.cache import in_use

app = typer.Typer(
    help="Learn how things are related from plain text.",
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False,
)  # fmt: skip
app.add_typer(graph_commands.commands)
cache_app = typer.Typer(help="List or prune the cache.", invoke_without_command=True)

PATTERNS, PAIRS = "builtin:patterns", "builtin:pairs"


def _with_run(given: list[str], count: int) -> list[str]:
    """RUN may be left out, as the number of arguments shows."""
    if len(given) not in (count, count + 1):
        raise RelatumError(
            f"Expected {count} or, with RUN, {count + 1} arguments. Put a phrase of several words in quotes."
        )
    return [PATTERNS, *given][-count - 1 :]


@app.command()
def extract(
    documents: Documents,
    whole: Annotated[bool, typer.Option("--whole", help="One fact for each clause, not for each argument.")] = False,
    min_confidence: Annotated[float | None, typer.Option(min=0, max=1, help="Default: 0.4.")] = None,
    pipeline: Pipeline = "en_core_web_sm",
    workers: Workers = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask cluster to do the work.")] = None,
    output: Target = None,
    format: Format = None,
) -> None:
    """The facts that documents state, each with its source."""
    from relatum.app import commands

    chosen = commands.Output.choose(
        output, format, (file for path in documents for file in commands.corpus_files(path))
    )
    commands.extract(
        documents,
        chosen,
        whole=whole,
        min_confidence=min_confidence,
        pipeline=pipeline,
        workers=workers,
        scheduler=scheduler,
    )


@app.command()
def describe(
    relations: Annotated[
        Path, typer.Argument(help="A table of relation, description and, if you like, x and y kinds.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model's folder.", show_default=False)],
    examples: Annotated[Path | None, typer.Option(help="Labelled sentences, or a graph with corrections.")] = None,
    corpus: Annotated[list[str] | None, typer.Option(help="Text like yours, to make a fast model from.")] = None,
    judge: Annotated[str | None, typer.Option(help="Another entailment model, by name or folder.")] = None,
    encoder: Annotated[str | None, typer.Option(help="Another small BERT, by name or folder.")] = None,
    pipeline: Pipeline = "en_core_web_sm",
) -> None:
    """Make a model of your own relations from descriptions, such as "X inhibits Y"."""
    from relatum import api
    from relatum.storage.model_folder import check_vacant

    check_vacant(output, "described")
    output.resolve().parent.mkdir(parents=True, exist_ok=True)
    api.describe(relations, examples, corpus or None, judge=judge, encoder=encoder, pipeline=pipeline).save(output)
    print(f"Use it with: relatum discover {output} --corpus DOCS", file=sys.stderr)


@app.command()
def train() -> None:
    """Train a model: relatum train model=gac dim=500 -m"""


@app.command()
def evaluate() -> None:
    """Score a model: relatum evaluate task=semeval"""


@app.command()
def similar(
    given: Annotated[list[str], typer.Argument(metavar="[RUN] A B")],
    rerank: Rerank = None,
    output: Target = None,
    format: Format = None,
) -> None:
    """How alike two patterns are, from -1 to 1."""
    from relatum.app import commands

    run, first, second = _with_run(given, 2)
    commands.similar(run, first, second, rerank, commands.Output.choose(output, format, commands.inputs(run)))


@app.command()
def neighbours(
    given: Annotated[list[str], typer.Argument(metavar="[RUN] PATTERN")],
    k: Annotated[int, typer.Option("-k", "--top", min=1, help="How many.")] = 10,
    among: Annotated[Path | None, typer.Option(help="A file of phrases, in place of the corpus's patterns.")] = None,
    column: Column = None,
    header: Header = None,
    sheet: Sheet = None,
    skip_bad_rows: SkipBadRows = False,
    rerank: Rerank = None,
    output: Target = None,
    format: Format = None,
) -> None:
    """The patterns closest to one."""
    from relatum.app import commands

    layout = commands.Layout([column] if column else [], header, sheet, skip_bad_rows)
    run, pattern = _with_run(given, 1)
    commands.neighbours(
        run, pattern, k, among, layout, rerank, commands.Output.choose(output, format, commands.inputs(run, among))
    )


@app.command()
def cluster(
    given: Annotated[list[str] | None, typer.Argument(metavar="[RUN] [FILE]", help="Default: standard input.")] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="The cosine from which a merge is proposed to the judge.")
    ] = None,
    column: Column = None,
    header: Header = None,
    sheet: Sheet = None,
    skip_bad_rows: SkipBadRows = False,
    rerank: Rerank = None,
    output: Target = None,
    format: Format = None,
) -> None:
    """Merge synonymous phrases, giving each row a group and its canonical name."""
    from relatum.app import commands

    layout = commands.Layout([column] if column else [], header, sheet, skip_bad_rows)
    given = given or ["-"]
    is_run_alone = len(given) == 1 and (given[0].startswith("builtin:") or Path(given[0]).is_dir())
    run, name = _with_run([*given, "-"] if is_run_alone else given, 1)
    file = Path(name)
    commands.cluster(
        run, file, threshold, layout, rerank, commands.Output.choose(output, format, commands.inputs(run, file))
    )


@app.command()
def classify(
    run: Run,
    file: File = Path("-"),
    corpus: Corpus = None,
    column: Column = None,
    header: Header = None,
    sheet: Sheet = None,
    skip_bad_rows: SkipBadRows = False,
    output: Target = None,
    format: Format = None,
) -> None:
    """Label term pairs or marked sentences, with probabilities and evidence."""
    from relatum.app import commands

    layout = commands.Layout(column.split(",") if column else [], header, sheet, skip_bad_rows)
    commands.classify(
        run, file, layout, corpus, commands.Output.choose(output, format, commands.inputs(run, file, corpus))
    )


@app.command()
def discover(
    given: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RUN] [TERMS]...",
            show_default=False,
            help=f"A model ({PAIRS} if left out), and terms that each link must involve.",
        ),
    ] = None,
    corpus: Corpus = None,
    relation: Annotated[str | None, typer.Option(help="Only this relation.")] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="Links per relation.", show_default="all that are stated, else 200")
    ] = None,
    tree: Annotated[bool, typer.Option("--tree", help="Print one relation, hypernym by default, as a tree.")] = False,
    min_probability: Annotated[float, typer.Option(min=0, max=1)] = 0.5,
    output: Target = None,
    format: Annotated[str | None, typer.Option("--format", help="table, tsv, csv, jsonl or graphml.")] = None,
) -> None:
    """Find related pairs in a corpus, each with the sentence behind it."""
    from relatum.app import commands
    from relatum.storage.model_folder import holds_a_run

    terms = list(given or [])
    is_run = bool(terms) and (not corpus or terms[0].startswith("builtin:") or "/" in terms[0] or holds_a_run(terms[0]))
    run = terms.pop(0) if is_run else PAIRS
    if not corpus and not run.startswith("builtin:") and Path(run).exists() and not holds_a_run(run):
        raise RelatumError(f"{run} holds no finished model. To find links in its text, give it with --corpus.")
    if tree and format:
        raise RelatumError("--tree prints plain text, and takes no --format.")
    chosen = commands.Output.choose(output, "tsv" if tree else format, commands.inputs(run, corpus=corpus), graph=True)
    commands.discover(
        run, terms, corpus, relation or ("hypernym" if tree else None), top, min_probability, chosen, tree
    )


@app.command()
def export(
    run: Annotated[
        str, typer.Argument(metavar="[GRAPH | RUN]", help="A graph's file, or a model of patterns.")
    ] = PATTERNS,
    format: Annotated[
        str | None,
        typer.Option(help="Of a graph: neo4j, pair-labels or sentence-labels. Default: by the file's ending."),
    ] = None,
    among: Annotated[Path | None, typer.Option(help="A file of phrases, in place of the corpus's patterns.")] = None,
    column: Column = None,
    header: Header = None,
    sheet: Sheet = None,
    skip_bad_rows: SkipBadRows = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None,
) -> None:
    """A graph as .ttl, .graphml, .jsonl, .parquet, .csv or .tsv, or a model's pattern vectors in word2vec's format."""
    if format or run.endswith(".relatum") or is_graph(Path(run)):
        if output is None:
            raise RelatumError(f"Name the file to write, as in: relatum export {run} -o graph.ttl")
        return Graph(run).export(output, format)
    from relatum.app import commands

    layout = commands.Layout([column] if column else [], header, sheet, skip_bad_rows)
    commands.export(run, among, layout, output)


@app.command()
def report(
    paths: Annotated[list[Path], typer.Argument(help="Runs, sweeps or folders of them.", show_default=False)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: report.html in the first path.")
    ] = None,
) -> None:
    """One self-contained HTML page of plots and tables."""
    from relatum.app.report.page import write_report

    print(write_report(paths, output))


@app.command()
def dashboard(entity: Annotated[str, typer.Argument(help="Your W&B user or team.")], project: str = "relatum") -> None:
    """Create the sweep dashboard in a W&B project."""
    from relatum.app.dashboard import publish

    print(publish(entity, project))


@cache_app.callback()
def cache(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_cache()


@cache_app.command("list")
def list_cache(format: Format = None) -> None:
    """What the cache holds."""
    from relatum.app import cache_commands, output

    cache_commands.list_entries(output.Output.choose(None, format))


@cache_app.command()
def prune(
    older_than: Annotated[float | None, typer.Option(min=0, help="Days since last use. Default: 30.")] = None,
    stage: Annotated[str | None, typer.Option(help="Only this stage, such as vectors.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Whatever its age.")] = False,
) -> None:
    """Delete cache entries. Saved models keep working."""
    from relatum.app import cache_commands

    cache_commands.prune(0 if everything else 30 if older_than is None else older_than, stage)


app.add_typer(cache_app, name="cache")


def main() -> None:
    if sys.argv[1:2] in (["train"], ["evaluate"]):  # Hydra reads these commands' arguments itself
        from relatum.app import programs

        return programs.main(sys.argv.pop(1))
    logging.basicConfig(format="%(message)s")
    logging.getLogger("relatum").setLevel(logging.INFO)
    use_utf8()
    try:
        with in_use():
            app(prog_name="relatum")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (RelatumError, OSError) as error:
        sys.exit(f"Error: {error}")
