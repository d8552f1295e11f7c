"""What one server is set to allow."""

from dataclasses import dataclass

from signdex.support.reading import MEGABYTE
from signdex.web.site import Site

PUBLIC_UPLOAD_BYTES = 100 * MEGABYTE


@dataclass(frozen=True)
class Settings:
    site: Site | None = None
    """Where the public comes in. Without one, whoever reaches the server is its keeper."""
    cameras: int = 4
    uploads: int = 4
    """Files being received or tracked at once. Correcting hands takes one of these places too."""
    upload_bytes: int = 500 * MEGABYTE
    json_bytes: int = MEGABYTE // 10
    silence: float = 20.0
    """Seconds without data after which a camera or an upload loses its place."""
    queries_each: int = 4
    queries: int = 64
    query_bytes: int = 1000 * MEGABYTE
    """For the frames and files of all held queries together."""
    kept_for: float = 15 * 60.0
    """Seconds for which a query outlasts its last use."""
    signed_in_for: float = 60 * 60.0
    """Likewise, for a keeper's cookie."""
