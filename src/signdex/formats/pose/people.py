"""Choosing the signer in a `.pose` file of several people, whose order can change at any frame."""

import numpy as np

from signdex.arrays import Floats, Ints
from signdex.track import Track
from signdex.tracking import Person

SAME_PERSON_WITHIN = 1.5
"""In face sizes, from where that person was last seen."""
ALSO_SIGNING = 0.4
"""A second person signs if their hands move this much of what the signer's do."""


def choose_person(seen: Track, person: Person) -> tuple[Ints, bool]:
    """One person's rows of a Track that has a row for each sighting, and whether another signs.

    Without `person`, the signer is whoever moves their hands most.
    """
    places, people = _people(seen)
    if len(people) == 1:
        return people[0], False
    if person:
        lasting, usual = _lasting(places, people)
        if isinstance(person, tuple):
            return lasting[np.linalg.norm(usual - person, axis=1).argmin()], False
        return lasting[usual[:, 0].argsort()[0 if person == "left" else -1]], False
    activity = np.array([_activity(seen.centres[rows] - places[rows, None]) for rows in people])
    first, second = np.argsort(-activity, kind="stable")[:2]
    return people[first], bool(activity[second] > ALSO_SIGNING * activity[first])


def usual_places(seen: Track) -> list[tuple[float, float]]:
    """Where each person who stays in view is, from left to right."""
    places, people = _people(seen)
    return sorted(map(tuple, _lasting(places, people)[1].tolist())) if len(people[0]) else []


def _people(seen: Track) -> tuple[Floats, list[Ints]]:
    """The place of each sighting, and each person's rows."""
    places = seen.nose
    for fallback in (seen.shoulders.mean(axis=1), seen.centres[:, 0], seen.centres[:, 1]):
        places = np.where(np.isfinite(places), places, fallback)
    rows = np.flatnonzero(np.isfinite(places[:, 0]))
    alone = (np.diff(seen.times[rows]) > 0).all()
    return places, [rows] if alone else _follow(seen, places, rows)


def _lasting(places: Floats, people: list[Ints]) -> tuple[list[Ints], Floats]:
    lasting = [rows for rows in people if 2 * len(rows) >= max(map(len, people))]
    return lasting, np.array([places[rows].mean(axis=0) for rows in lasting])


def _follow(seen: Track, places: Floats, rows: Ints) -> list[Ints]:
    """Each person's rows. The nearest pairs of a sighting and a known person are joined first."""
    sizes = np.fmax(seen.face_size, np.abs(seen.shoulders[:, 0, 0] - seen.shoulders[:, 1, 0]) / 2)
    reach = SAME_PERSON_WITHIN * np.nan_to_num(sizes, nan=np.inf)
    people: list[list[int]] = []
    for frame in np.split(rows, np.flatnonzero(np.diff(seen.times[rows])) + 1):
        last = places[[person[-1] for person in people]]
        distances = np.linalg.norm(places[frame, None] - last, axis=-1)
        distances[distances > reach[frame, None]] = np.inf
        unclaimed = set(frame.tolist())
        while np.isfinite(distances).any():
            sighting, nearest = np.unravel_index(distances.argmin(), distances.shape)
            people[nearest].append(int(frame[sighting]))
            unclaimed.remove(frame[sighting])
            distances[sighting] = distances[:, nearest] = np.inf
        people += [[row] for row in sorted(unclaimed)]
    return [np.array(person) for person in people]


def _activity(hands: Floats) -> float:
    """How far (frames, side, 2) hands stray from their usual place, summed over the frames."""
    paths = (path[np.isfinite(path[:, 0])] for path in hands.swapaxes(0, 1))
    return sum(float(np.abs(path - path.mean(axis=0)).sum()) for path in paths if len(path))
