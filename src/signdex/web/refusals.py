"""Every failure is answered as `{"error": one line, "code": its kind}`."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from signdex.errors import SigndexError
from signdex.messages import explain

STATUSES = {"refused": 400, "forbidden": 403, "missing": 404, "expired": 404, "too_large": 413,
            "invalid": 422, "fault": 500, "busy": 503}  # fmt: skip


class RefusalError(SigndexError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def error_json(error: Exception) -> dict[str, Any]:
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return {"error": "; ".join(faults), "code": "invalid"}
    if isinstance(error, HTTPException):
        codes = (code for code, status in STATUSES.items() if status == error.status_code)
        return {"error": error.detail, "code": next(codes, "refused")}
    usual = "refused" if isinstance(error, SigndexError | OSError) else "fault"
    code = error.code if isinstance(error, RefusalError) else usual
    return {"error": explain(error), "code": code}


def error_response(error: Exception) -> JSONResponse:
    answer = error_json(error)
    status = error.status_code if isinstance(error, HTTPException) else STATUSES[answer["code"]]
    return JSONResponse(answer, status)


def answer_errors(app: FastAPI) -> None:
    async def answer(_: Request, error: Exception) -> JSONResponse:
        return error_response(error)

    for kind in (SigndexError, OSError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, answer)
