"""The page's words, in the dictionary's language if its keeper has translated them."""

import json

from fastapi import APIRouter, Response

from signdex.errors import SigndexError
from signdex.web.access import Visit
from signdex.web.refusals import tell_keeper
from signdex.web.translation import FILE_NAME, read_strings

router = APIRouter(tags=["page"])


@router.get(f"/{FILE_NAME}")
def page_strings(visit: Visit) -> Response:
    """One to a line, since this is also the file that a translator starts from."""
    service = visit.service
    try:
        service.strings = read_strings(service.shelf.named)
    except (SigndexError, OSError) as error:
        tell_keeper(error)  # a slip while translating leaves the last good strings in use
    text = json.dumps(service.strings, ensure_ascii=False, indent=2)
    return Response(text.encode(errors="replace"), media_type="application/json")
