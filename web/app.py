"""The explorer's addresses. Each gives a page, one `part` of it, or one of that part's items as a file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, redirect, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as BaseResponse

from markerhouse.report.html.rendering import environment
from markerhouse.warehouse.caching.brief_reader import ChangedError
from markerhouse.warehouse.errors import LockedError, MarkerhouseError, QueryError, UsageError
from markerhouse.warehouse.output_files import safe_name
from markerhouse.web import downloads
from markerhouse.web.access import Access, guard
from markerhouse.web.choices import SPLITS
from markerhouse.web.content import Content, Page, Part, ShownFigure
from markerhouse.web.pages import gene_sets, overview, screens, terms
from markerhouse.web.snapshot import Snapshots
from markerhouse.web.view import Links, View, address

_PAGES: dict[str, Callable[..., Page]] = {
    "/": overview.overview_page,
    "/gene/<path:name>": terms.gene_page,
    "/score": terms.list_page,
    "/score/<path:name>": terms.score_page,
    "/scan": screens.scan_page,
    "/replicated": screens.replicated_page,
    "/dual-role": screens.dual_role_page,
    "/signatures": gene_sets.sets_page,
    "/signature/<path:name>": gene_sets.signature_page,
    "/module/<path:name>": gene_sets.module_page,
}
_ASSETS = {"/explorer.css": "text/css", "/explorer.js": "text/javascript"}
# Our script sends this. It reads a problem from the page, and a failing status would only clutter the
# console.
_SCRIPT_HEADER = "X-Explorer"

_templates = environment(Path(__file__).with_name("templates"))
_templates.globals |= {"address": address, "links": Links(), "splits": SPLITS}
_templates.tests["figure"] = lambda item: isinstance(item, ShownFigure)


def create_app(snapshots: Snapshots, access: Access) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.url_map.merge_slashes = False
    guard(app, access)

    def serve(respond: Callable[..., Any], **names: str) -> Any:
        def attempt() -> Any:
            view = View(snapshots.current(), request.path, request.args, _stop_if_abandoned)
            response = app.make_response(respond(view, **names))
            response.headers["X-Version"] = view.snapshot.version
            return response

        try:
            return attempt()
        except ChangedError:
            return attempt()

    routes: dict[str, Callable[..., Any]] = {
        **{rule: partial(_page, snapshots.path.name, make) for rule, make in _PAGES.items()},
        "/search": lambda view: redirect(terms.searched(view)),
        "/suggest": lambda view: view.snapshot.genes.suggest(view.get("q")).to_dicts(),
        "/state": lambda view: "",
    }
    for rule, respond in routes.items():
        app.add_url_rule(rule, rule, partial(serve, respond))
    for rule, media_type in _ASSETS.items():
        app.add_url_rule(rule, rule, partial(Response, _render(rule[1:]), mimetype=media_type))

    @app.errorhandler(MarkerhouseError)
    @app.errorhandler(404)
    def explain(error: Exception) -> BaseResponse:
        is_busy = isinstance(error, LockedError)
        message = "There is nothing at this address." if isinstance(error, HTTPException) else str(error)
        text = _render("problem.html", name=snapshots.path.name, view=None, is_busy=is_busy, message=message)
        if is_busy:
            return Response(text, _status(503), {"Retry-After": "2", "X-Version": "busy"})
        return Response(text, _status(404 if isinstance(error, HTTPException | UsageError) else 500))

    return app


def _page(file_name: str, make: Callable[..., Page], view: View, **names: str) -> BaseResponse | str:
    page = make(view, **names)
    made = partial(_made, view)
    if not (wanted := view.get("part")):
        text = _render(page.template, name=file_name, view=view, page=page, made=made, **page.facts)
        return Response(text, _status(400 if page.problem else 200))
    part = next((part for part in page.parts if part.name == wanted), None) or abort(404)
    if not view.get("format"):
        return _render("part.html", view=view, part=part, made=made, is_wanted=True)
    items = {str(number): item for number, item in enumerate(made(part).items, start=1)}
    item, file_format = items.get(view.get("item")) or abort(404), view.get("format")
    try:
        body = downloads.contents(item, file_format, view.stop_if_abandoned)
    except UsageError as error:
        if file_format != "svg":
            raise
        body = _render("undrawn.svg", message=view.snapshot.results.identifiers.masked(str(error))).encode()
    stem = safe_name(part.name, *names.values(), view.get("item"))
    disposition = {"Content-Disposition": f'inline; filename="{stem}.{file_format}"'}
    return Response(body, headers=disposition, mimetype=downloads.MEDIA_TYPES[file_format])


def _made(view: View, part: Part) -> Content:
    """A part without an answer says why, and the rest of the page stands."""
    try:
        content = part.make()
    except (UsageError, QueryError) as error:
        content = Content(notes=str(error).splitlines())
    return replace(content, notes=list(map(view.snapshot.results.identifiers.masked, content.notes)))


def _render(template: str, /, **context: Any) -> str:
    return _templates.get_template(template).render(context)


def _status(code: int) -> int:
    return 200 if _SCRIPT_HEADER in request.headers else code


def _stop_if_abandoned() -> None:
    if request.environ.get("waitress.client_disconnected", bool)():
        abort(Response(status=204))
