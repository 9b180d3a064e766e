"""A taxonomy's links as an indented tree, with no cycles and no links that others imply."""

from collections.abc import Iterable, Iterator

import networkx as nx

from relatum.records import Link


def reduced(links: Iterable[Link]) -> "nx.DiGraph[str]":
    """Edges lead from the broader term down. Of a cycle's links, the least likely goes."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    for link in sorted(links, key=lambda link: (-link.probability, link.x, link.y)):
        graph.add_nodes_from((link.x, link.y))
        if not nx.has_path(graph, link.x, link.y):
            graph.add_edge(link.y, link.x)
    return nx.transitive_reduction(graph)


def tree_lines(links: Iterable[Link]) -> Iterator[str]:
    """A term with several parents stands under each, and its own branch is shown once."""
    graph, shown = reduced(links), set[str]()
    roots = sorted(
        (term for term in graph if not graph.in_degree(term)), key=lambda term: (-graph.out_degree(term), term)
    )
    waiting = [(term, "", "") for term in reversed(roots)]
    while waiting:
        term, branch, indent = waiting.pop()
        children = sorted(graph[term], key=str.lower)
        yield branch + term + (" …" if children and term in shown else "")
        if term not in shown:
            for place, child in enumerate(reversed(children)):
                waiting.append((child, indent + ("├── " if place else "└── "), indent + ("│   " if place else "    ")))
        shown.add(term)
