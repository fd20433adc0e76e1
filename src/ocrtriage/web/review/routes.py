"""What the review page may ask of its server."""

from typing import Any

import msgspec
from flask import Blueprint, Response, abort, request

from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.draw import View
from ocrtriage.model.labels import Answer
from ocrtriage.web.review.session import ConflictError, PageError, ReviewSession
from ocrtriage.web.review.sheets import Sheets

_REVIEWER = "/reviewers/<string(maxlength=64):reviewer>"
_PAGE = "/pages/<int:index>"


def routes(session: ReviewSession, sheets: Sheets) -> Blueprint:
    api = Blueprint("review", __name__)

    @api.url_value_preprocessor
    def within_the_sample(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        if values and values.get("index", -1) >= len(session):
            abort(404)

    @api.errorhandler(OcrtriageError)
    def explain(error: OcrtriageError) -> Response:
        return plain(str(error), 409 if isinstance(error, ConflictError | PageError) else 503)

    @api.errorhandler(msgspec.ValidationError)
    def refuse(error: msgspec.ValidationError) -> Response:
        return plain(str(error), 400)

    @api.post("/start")
    def start() -> Response:
        session.try_again()
        return _json(session.outline)

    @api.get(_PAGE)
    def sheet(index: int) -> Response:
        try:
            drawn = sheets.sheet(session.subject(index))
        except PageError as error:
            session.note_shown(index, str(error))
            raise
        session.note_shown(index, None)
        return _json(drawn)

    @api.get(f"{_PAGE}/view")
    def view(index: int) -> Response:
        asked = msgspec.convert(request.args.to_dict(), View, strict=False)
        return Response(sheets.view(session.subject(index), asked), mimetype="image/jpeg")

    @api.get(f"{_PAGE}/comparison")
    def comparison(index: int) -> Response:
        return _json(sheets.comparison(session.subject(index)))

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


def plain(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")
