"""The corrections that the page sends."""

from typing import Literal

from flask import abort, current_app, jsonify, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field, ValidationError

from relatum.graph import queries
from relatum.graph.graph import Graph
from relatum.graph.store import opened


class Asked(BaseModel):
    action: Literal["accept", "reject", "undo", "merge", "split", "rename"]
    kind: Literal["entity", "relation"] = "entity"
    id: int | None = Field(None, ge=0, lt=1 << 63)
    text: str = ""  # the new name, the alias to split off, or what to merge into
    inverse: bool = False


def correct() -> ResponseReturnValue:
    """Answers with what was done and, if the entity or relation may have a new address, where to go."""
    graph: Graph = current_app.config["GRAPH"]
    try:
        asked = Asked.model_validate(request.get_json())
    except ValidationError as error:
        abort(400, "; ".join(f"{'.'.join(map(str, own['loc']))}: {own['msg']}" for own in error.errors()))
    if asked.action == "undo":
        standing = [own for own in graph.corrections() if not own.undone and asked.id in (None, own.id)]
        graph.undo(asked.id)
        return jsonify(done=f"Undid “{standing[0].summary}”")
    with opened(graph.path) as db:
        link = next(queries.links(db, "l.id = ?", [asked.id], quotes=0), None)
        entity = next(queries.entities(db, "id = ?", [asked.id]), None)
        relation = next(queries.relations(db, "id = ?", [asked.id]), None)
    match asked.action, asked.kind:
        case "accept" | "reject", _ if link:
            (graph.accept if asked.action == "accept" else graph.reject)(link)
            return jsonify(done=graph.corrections()[0].summary)
        case "merge", "entity" if entity:
            graph.merge_entities(entity, asked.text)
        case "split", "entity" if entity:
            graph.split_entity(entity, asked.text)
        case "rename", "entity" if entity:
            graph.rename_entity(entity, asked.text)
        case "merge", "relation" if relation:
            graph.merge_relations(relation, asked.text, asked.inverse)
        case "split", "relation" if relation:
            graph.split_relation(relation, asked.text)
        case "rename", "relation" if relation:
            graph.rename_relation(relation, asked.text)
        case _:
            abort(404, "That is no longer in the graph. Reload the page.")
    with opened(graph.path) as db:
        if asked.kind == "relation":
            own = queries.relation_named(db, asked.text)
        else:
            own = queries.entities_named(db, asked.text)[0] if asked.action == "merge" else asked.id
    return jsonify(done=graph.corrections()[0].summary, go=url_for(f"pages.{asked.kind}", id=own))
