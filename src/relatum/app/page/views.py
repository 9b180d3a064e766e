"""Each view gathers its data once. A template shows it, and the same address with `.json` gives it as it is."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, is_dataclass
from itertools import pairwise
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, abort, current_app, jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue

from relatum.graph import queries, taxonomy
from relatum.graph.queries import STANDING
from relatum.graph.records import GraphLink, Quote
from relatum.graph.store import Connection, opened

pages = Blueprint("pages", __name__)
PAGE, NEIGHBOURS, MAX_PAGE = 50, 16, 10**9
ID = "<int(max=9223372036854775807):id>"
TREES = {"hypernym": "Kinds", "part_of": "Parts"}
type Data = dict[str, Any]
type View = Callable[..., Data]


def view(path: str) -> Callable[[View], View]:
    def register(gather: View) -> View:
        def answer(**values: Any) -> ResponseReturnValue:
            with opened(current_app.config["GRAPH"].path) as db:
                data = gather(db, **values)
            if request.path.endswith(".json"):
                return jsonify(_plain(data))
            twin = url_for(f"pages.{gather.__name__}_json", **values) + f"?{request.query_string.decode('latin-1')}"
            return render_template(f"{gather.__name__}.html", twin=twin.rstrip("?"), **data)

        pages.add_url_rule(path, gather.__name__, answer)
        pages.add_url_rule(f"{'/index' if path == '/' else path}.json", f"{gather.__name__}_json", answer)
        return gather

    return register


def _plain(value: Any, name: str = "") -> Any:
    """Ids are text, since JavaScript's numbers are too short for them."""
    if is_dataclass(value) or hasattr(value, "_asdict"):
        value = asdict(value) if is_dataclass(value) else value._asdict()  # type: ignore[arg-type]
    if isinstance(value, dict):
        return {key: _plain(own, key) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, int) and (name in ("id", "link") or name.endswith("_id")) else value


def _number(name: str) -> int | None:
    text = request.args.get(name, "")
    if text and not (text.isdecimal() and len(text) < 20 and int(text) < 1 << 63):
        abort(400, f"'{name}' must be a whole number.")
    return int(text) if text else None


def _offset(size: int = PAGE) -> int:
    return (min(_number("page") or 1, MAX_PAGE) - 1) * size


def _paged(total: int, size: int = PAGE) -> Data:
    return {"page": _offset(size) // size + 1, "pages": max(1, -(-total // size)), "total": total}


def page_url(page: int) -> str:
    return f"?{urlencode({**request.args.to_dict(), 'page': page})}"


def pieces(quote: Quote) -> Iterator[tuple[str, str]]:
    """The sentence in stretches, each with the term that it is part of, if any."""
    for start, end in pairwise(sorted({0, *quote.x_chars, *quote.y_chars, len(quote.sentence)})):
        terms = (name for name, (a, b) in (("x", quote.x_chars), ("y", quote.y_chars)) if a <= start < b)
        yield quote.sentence[start:end], next(terms, "")


def _only[T](found: Iterator[T], what: str) -> T:
    return next(found, None) or abort(404, f"That {what} is not in the graph. It may have been merged or removed.")


def _count(db: Connection, where: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM link l WHERE {where}").fetchone()[0])


def _listed(db: Connection, where: str, total: int | None = None, order: str = queries.BEST_FIRST) -> Data:
    links = list(queries.links(db, where, limit=PAGE, offset=_offset(), quotes=1, order=order))
    return {"links": links} | _paged(_count(db, where) if total is None else total)


@view("/")
def overview(db: Connection) -> Data:
    entities, relations = queries.entities(db, limit=20), queries.relations(db, "count > 0", limit=20)
    return {"summary": queries.summary(db), "entities": list(entities), "relations": list(relations)}


@view("/search")
def search(db: Connection) -> Data:
    text = request.args.get("q", "")[:300]
    entities, relations = queries.search(db, text, 8 if "few" in request.args else 40)
    return {"q": text, "entities": entities, "relations": relations}


@view(f"/entity/{ID}")
def entity(db: Connection, id: int) -> Data:
    found, own = _only(queries.entities(db, "id = ?", [id]), "entity"), f"(l.x = {id} OR l.y = {id}) AND {STANDING}"
    groups = db.execute(f"""SELECT relation, name, count(*) FROM link l CROSS JOIN relation ON relation.id = l.relation
        WHERE {own} GROUP BY relation ORDER BY 3 DESC, name""").fetchall()
    if chosen := _number("relation"):
        own += f" AND +l.relation = {chosen}"
    neighbours: dict[int, GraphLink] = {}
    for link in queries.links(db, f"{own} AND +l.stance = 'asserted'", limit=4 * NEIGHBOURS, quotes=0):
        neighbours.setdefault(link.y_id if link.x_id == id else link.x_id, link)
    return {
        "entity": found,
        "relation_id": chosen,
        "relations": [dict(zip(("id", "name", "count"), group, strict=True)) for group in groups],
        "neighbours": list(neighbours.values())[:NEIGHBOURS],
    } | _listed(db, own)


@view(f"/relation/{ID}")
def relation(db: Connection, id: int) -> Data:
    found = _only(queries.relations(db, "id = ?", [id]), "relation")
    return {"relation": found} | _listed(db, f"l.relation = {id} AND {STANDING}", found.count)


@view("/links")
def links(db: Connection) -> Data:
    kinds = {own: f"l.stance = '{own}' AND {STANDING}" for own in ("asserted", "negated", "hedged")}
    kinds["contested"] = "l.is_contested AND +l.stance = 'asserted'"
    if (kind := request.args.get("kind", "asserted")) not in kinds:
        abort(400, f"'kind' must be one of: {', '.join(kinds)}.")
    return {"kind": kind} | _listed(db, kinds[kind])


@view(f"/link/{ID}")
def link(db: Connection, id: int) -> Data:
    found = _only(queries.links(db, "l.id = ?", [id], quotes=0), "link")
    ends = [found.x_id, found.y_id, found.relation_id, id]
    others = queries.links(db, f"l.x = ? AND +l.y = ? AND +l.relation = ? AND l.id != ? AND {STANDING}", ends, quotes=1)
    quotes = queries.evidence(db, id, PAGE, _offset())
    return {"link": found, "evidence": quotes, "others": list(others)} | _paged(found.count)


@view("/taxonomy")
def tree(db: Connection) -> Data:
    if (kind := request.args.get("kind", "hypernym")) not in TREES:
        abort(400, f"'kind' must be one of: {', '.join(TREES)}.")
    branches, total = taxonomy.branches(db, kind, under := _number("under"), PAGE, _offset())
    return {"kind": kind, "kinds": TREES, "under_id": under, "branches": branches} | _paged(total)


@view("/review")
def review(db: Connection) -> Data:
    """The best supported links come first, since they weigh most in the graph."""
    where, chosen = "l.stance = 'asserted' AND l.verdict IS NULL", _number("relation")
    named = _only(queries.relations(db, "id = ?", [chosen]), "relation").name if chosen else None
    where += f" AND l.relation = {chosen}" if chosen else ""
    found = next(queries.links(db, where, limit=1, offset=_offset(1), quotes=3), None)
    return {"link": found, "relation": named} | _paged(_count(db, where), 1)


@view("/corrections")
def corrections(db: Connection) -> Data:
    found = queries.history(db)
    return {"corrections": found[_offset() :][:PAGE]} | _paged(len(found))
