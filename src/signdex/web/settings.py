"""What one server is set to allow."""

from dataclasses import dataclass

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Settings:
    hosts: frozenset[str] = frozenset({"localhost", "127.0.0.1", "[::1]"})
    """The names by which the server may be called."""
    cameras: int = 4
    uploads: int = 2
    """Files being received or tracked at once. Correcting hands takes one of these places too."""
    upload_bytes: int = 500 * MEGABYTE
    json_bytes: int = MEGABYTE // 10
    silence: float = 20.0
    """Seconds without data after which a camera or an upload loses its place."""
    queries_each: int = 4
    queries: int = 64
    query_bytes: int = 1000 * MEGABYTE
    """For the frames of all held queries together."""
    kept_for: float = 15 * 60.0
    """Seconds for which a query, or a removal that can be undone, outlasts its last use."""
