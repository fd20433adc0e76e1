"""The review server's HTTP routes."""

from typing import Any

import msgspec
from flask import Blueprint, Response, abort, request

from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.draw import View
from ocrtriage.model.labels import Answer
from ocrtriage.web.review.rendering import PageRenderer
from ocrtriage.web.review.session import ConflictError, PageNotShownError, ReviewSession

_REVIEWER = "/reviewers/<string(maxlength=64):reviewer>"
_PAGE = "/pages/<int:index>"


def routes(session: ReviewSession, renderer: PageRenderer) -> Blueprint:
    api = Blueprint("review", __name__)

    @api.url_value_preprocessor
    def check_index(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        if values and values.get("index", -1) >= len(session):
            abort(404)

    @api.errorhandler(OcrtriageError)
    def on_error(error: OcrtriageError) -> Response:
        return text_response(str(error), 409 if isinstance(error, ConflictError | PageNotShownError) else 503)

    @api.errorhandler(msgspec.ValidationError)
    def on_bad_request(error: msgspec.ValidationError) -> Response:
        return text_response(str(error), 400)

    @api.post("/start")
    def start() -> Response:
        session.clear_errors()
        return _json(session.info)

    @api.get(_PAGE)
    def details(index: int) -> Response:
        try:
            rendered = renderer.details(session.page(index))
        except PageNotShownError as error:
            session.record_shown(index, str(error))
            raise
        session.record_shown(index, None)
        return _json(rendered)

    @api.get(f"{_PAGE}/view")
    def view(index: int) -> Response:
        asked = msgspec.convert(request.args.to_dict(), View, strict=False)
        return Response(renderer.view(session.page(index), asked), mimetype="image/jpeg")

    @api.get(f"{_PAGE}/comparison")
    def comparison(index: int) -> Response:
        return _json(renderer.comparison(session.page(index)))

    @api.post(_REVIEWER)
    @api.post(_REVIEWER + _PAGE)
    def visit(reviewer: str, index: int | None = None) -> Response:
        session.visit(reviewer, index)
        return _json(session.state(reviewer))

    @api.post(f"{_REVIEWER}{_PAGE}/<any({', '.join(Answer)}):given>")
    def answer(reviewer: str, index: int, given: str) -> Response:
        session.answer(reviewer, index, Answer(given), request.args.get("seen", type=float))
        return _json(session.state(reviewer))

    @api.post(f"{_REVIEWER}/undo")
    def undo(reviewer: str) -> Response:
        session.undo(reviewer)
        return _json(session.state(reviewer))

    @api.post(f"{_REVIEWER}/leave")
    def leave(reviewer: str) -> Response:
        session.leave(reviewer)
        return _json(session.state(reviewer))

    return api


def text_response(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")
