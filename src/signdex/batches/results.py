"""What became of one recording of a batch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from signdex.formats.transcripts import Transcript
from signdex.spotting.results import SpotResult, TimedSign


@dataclass(frozen=True)
class FileResult:
    query: str
    people: Mapping[str, SpotResult] = field(default_factory=dict)
    """By place in the picture, or under "" for a lone signer. Empty if it was not spotted."""
    error: str | None = None
    output: Path | None = None
    """Its own file, where the output is a folder."""
    kept: bool = False
    """This same job had made that file already, and it was left as it was."""
    remarks: tuple[str, ...] = ()
    """About that file, such as that it has been edited."""

    @property
    def signs(self) -> list[TimedSign]:
        """Everyone's, in order of time."""
        signs = (sign for result in self.people.values() for sign in result.signs)
        return sorted(signs, key=lambda sign: sign.start)

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(line for one in self.people.values() for line in one.warnings))

    def as_json(self) -> dict[str, Any]:
        """The line of `signdex spot --json`."""
        if self.error:
            return {"query": self.query, "error": self.error}
        parts = {person: result.as_json() for person, result in self.people.items()}
        line = next(iter(parts.values()), {}) | {"query": self.query, "warnings": self.warnings}
        if len(parts) > 1:
            line["people"] = list(parts)
            for key in ("signs", "untracked"):
                rows = (row | {"person": who} for who, part in parts.items() for row in part[key])
                line[key] = sorted(rows, key=lambda row: row["start"])
        return line

    def transcript(self) -> Transcript:
        return cast(Transcript, self.as_json())
