"""`relatum graph`, `query` and `serve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from relatum import api
from relatum.app.options import Documents, Format, Pipeline, Target, Workers

commands = typer.Typer()
GraphFile = Annotated[Path, typer.Argument(help="A file that relatum graph made.", show_default=False)]


@commands.command()
def graph(
    documents: Documents,
    output: Annotated[Path, typer.Option("--output", "-o", help="Made, or updated if it exists.")] = Path("kb.relatum"),
    model: Annotated[list[str] | None, typer.Option(help="A pair or sentence model whose links to add.")] = None,
    rerank: Annotated[str | None, typer.Option(help="Judges phrases: nli, none, or an entailment model.")] = None,
    pipeline: Pipeline = "en_core_web_sm",
    workers: Workers = None,
) -> None:
    """Make a graph of what documents say, or bring one up to date."""
    made = api.build_graph(documents, output, model or (), rerank=rerank, pipeline=pipeline, workers=workers)
    print(", ".join(f"{name}: {count:,}" for name, count in made.summary().items()), file=sys.stderr)
    print(f"Browse it with: relatum serve {output}", file=sys.stderr)


@commands.command()
def query(
    file: GraphFile,
    term: Annotated[str, typer.Argument(help="An entity, by any of its names.", show_default=False)],
    relation: Annotated[str | None, typer.Option(help="Only this one, by any of its phrases.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="How many links. Default: all.")] = None,
    output: Target = None,
    format: Format = None,
) -> None:
    """What a graph says of a term, with the sentences that say it."""
    from relatum.app.output import Output
    from relatum.graph import exports, queries
    from relatum.graph.graph import chosen_links
    from relatum.graph.store import opened
    from relatum.runtime.errors import RelatumError

    chosen = Output.choose(output, format, [file])
    with opened(file) as db:
        if not queries.entities_named(db, term):
            near = "; ".join(entity.name for entity in queries.search(db, term, 5)[0])
            raise RelatumError(f"The graph has no entity '{term}'." + (f" It has: {near}." if near else ""))
        if relation is not None:
            queries.one_relation(db, relation)
        links = list(chosen_links(db, relation, term, None, top))
    if chosen.format != "table":
        return chosen.write(map(exports.flat if chosen.is_flat else exports.nested, links))
    chosen.write(
        {
            "x": link.x,
            "relation": exports.PREFIXES[link.stance] + link.relation + " (contested)" * link.contested,
            "y": link.y,
            "source": f"{quote.sentence} [{quote.document}{f', page {quote.page}' if quote.page else ''}]",
        }
        for link in links
        for quote in link.evidence[:1]
    )


@commands.command()
def serve(
    file: GraphFile,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On this machine only. 0 takes any free one.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page. Only from a terminal.")] = True,
) -> None:
    """Browse and correct a graph in a web browser."""
    from relatum.app.page.server import serve

    serve(api.open_graph(file), port, browser and sys.stdout.isatty())
