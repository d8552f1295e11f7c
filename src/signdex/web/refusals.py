"""Every failure is answered as `{"error": one line, "code": its kind}`."""

import logging
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from signdex.errors import InputError, SigndexError, explain

STATUSES = {"refused": 400, "unauthorized": 401, "forbidden": 403, "missing": 404, "expired": 404,
            "changed": 409, "too_large": 413, "invalid": 422, "fault": 500,
            "busy": 503}  # fmt: skip
SITE_FAULT = "this site has a fault. Try again later, or tell its keeper."


class RefusalError(SigndexError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def tell_keeper(error: Exception) -> None:
    logging.getLogger("signdex").error("Error: %r", explain(error))


def error_json(error: Exception, connection: HTTPConnection) -> dict[str, Any]:
    """The public hears only of what is wrong with its own request.

    Any other message may name a path or a private sign, and goes to the keeper's terminal.
    """
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return {"error": "; ".join(faults), "code": "invalid"}
    if isinstance(error, HTTPException):
        codes = (code for code, status in STATUSES.items() if status == error.status_code)
        return {"error": error.detail, "code": next(codes, "refused")}
    is_keeper = getattr(connection.state, "is_keeper", False)
    if not is_keeper and not isinstance(error, InputError | RefusalError):
        tell_keeper(error)
        return {"error": SITE_FAULT, "code": "fault"}
    usual = "refused" if isinstance(error, SigndexError | OSError) else "fault"
    code = error.code if isinstance(error, RefusalError) else usual
    return {"error": explain(error), "code": code}


def error_response(error: Exception, connection: HTTPConnection) -> JSONResponse:
    answer = error_json(error, connection)
    status = error.status_code if isinstance(error, HTTPException) else STATUSES[answer["code"]]
    return JSONResponse(answer, status, {"www-authenticate": "Bearer"} if status == 401 else None)


def answer_errors(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> JSONResponse:
        return error_response(error, request)

    for kind in (SigndexError, OSError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, answer)
