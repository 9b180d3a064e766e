"""The web application, and what keeps it to its user: loopback, Host, Origin, and no script but its own."""

import errno
import logging
import os
import socket
import webbrowser

from flask import Flask, Response, abort, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError
from werkzeug.serving import make_server

from relatum.app.page import actions, drawing, views
from relatum.graph.graph import Graph
from relatum.runtime.errors import RelatumError

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(graph: Graph) -> Flask:
    app = Flask(__name__)
    app.config.update(GRAPH=graph, TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=100_000)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(title=graph.path.name, pieces=views.pieces, draw=drawing.draw, page_url=views.page_url)
    app.register_blueprint(views.pages)
    app.add_url_rule("/correct", view_func=actions.correct, methods=["POST"])

    @app.before_request
    def check_origin() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Only Relatum's own page may ask this.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(RelatumError)
    @app.errorhandler(HTTPException)
    def explain(error: Exception) -> ResponseReturnValue:
        if isinstance(error, SecurityError):
            return Response(f"Open this page as {HOST} or localhost.", 403, mimetype="text/plain")
        status, text = (error.code or 500, error.description) if isinstance(error, HTTPException) else (409, str(error))
        if request.method == "POST" or request.path.endswith(".json"):
            return jsonify(error=text), status
        return render_template("error.html", message=text), status

    return app


def serve(graph: Graph, port: int, open_browser: bool) -> None:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0).lower()
        raise RelatumError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from error
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with listener:
        server = make_server(HOST, port, make_app(graph), threaded=True, fd=listener.fileno())
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        print(f"{graph.path.name} is at {address} until you press Ctrl+C.", flush=True)
        if open_browser:
            webbrowser.open(address)
        server.serve_forever()
