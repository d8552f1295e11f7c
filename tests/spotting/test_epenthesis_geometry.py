import cv2
import numpy as np
import pytest

from signdex.spotting.epenthesis.detector import pairwise_histogram, smallest_rectangles

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)


def turned(points, degrees):
    """Clockwise on a screen, where y points down."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([[cos, sin], [-sin, cos]])


@pytest.mark.parametrize("degrees", [0, 30, 90, 135])
def test_the_rectangle_of_a_turned_rectangle_is_itself(degrees):
    points = turned(np.vstack([SQUARE, (0.4, 0.5)]) * (2, 7), degrees) + 100
    found = np.ravel(smallest_rectangles(points[None]))
    assert found == pytest.approx([7, 2, np.radians(degrees)], abs=1e-6)


def test_a_line_has_its_length_as_height_and_a_point_has_none():
    line = np.outer(np.arange(5), (3, 4))
    heights, widths, _ = smallest_rectangles(np.array([line, np.ones((5, 2))]))
    assert heights == pytest.approx([20, 0])
    assert widths == pytest.approx([0, 0], abs=1e-9)


def test_rectangles_have_the_area_of_opencvs():
    windows = np.random.default_rng(0).normal(0, 30, (300, 5, 2)).astype(np.float32)
    heights, widths, _ = smallest_rectangles(windows)
    areas = [np.prod(cv2.minAreaRect(window)[1]) for window in windows]
    assert heights * widths == pytest.approx(areas, rel=1e-3)


def test_the_histogram_of_a_square():
    # Each edge has two neighbours at a right angle over every distance, and one far opposite.
    expected = np.zeros((4, 4))
    expected[2], expected[3, 3] = 8, 4
    assert pairwise_histogram(SQUARE) == pytest.approx(expected / 36)


def test_the_histogram_of_an_oblong_has_its_long_sides_close():
    expected = np.zeros((4, 4))
    expected[2], expected[3] = (8, 4, 4, 4), (2, 0, 0, 2)
    assert pairwise_histogram(SQUARE * (1, 10)) == pytest.approx(expected / 24)


def test_the_histogram_ignores_place_size_rotation_and_repeated_corners():
    polygon = np.random.default_rng(1).normal(size=(9, 2))
    other = 40 * turned(np.repeat(polygon, 2, axis=0), 70) + 500
    assert pairwise_histogram(other) == pytest.approx(pairwise_histogram(polygon))


def test_a_polygon_without_edges_has_an_empty_histogram():
    assert not pairwise_histogram(np.ones((5, 2))).any()
