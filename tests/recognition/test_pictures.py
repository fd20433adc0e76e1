"""Our operations on pictures, against OpenCV's."""

import cv2
import numpy as np
import pytest

from ocrtriage.recognition import kernels, numpy_kernels, pictures
from ocrtriage.recognition.components import Components, least_rectangle

SHAPES = [(1, 1), (1, 9), (7, 1), (40, 61), (83, 30)]
pytestmark = pytest.mark.parametrize("shape", SHAPES)


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def difference(ours, theirs):
    assert ours.shape == theirs.shape
    return np.abs(ours.astype(int) - theirs).max()


@pytest.mark.parametrize(
    ("method", "theirs", "scale"),
    [
        (pictures.AREA, cv2.INTER_AREA, 0.37),
        (pictures.LINEAR, cv2.INTER_LINEAR, 2.3),
        (pictures.CUBIC, cv2.INTER_CUBIC, 1.7),
    ],
)
def test_resizing(shape, method, theirs, scale):
    grey = noise(shape) // 2 + 64  # so that the cubic's overshoot is not clipped between the two passes
    size = [max(round(side * scale), 1) for side in shape[::-1]]
    expected = cv2.resize(grey, size, interpolation=theirs)
    assert difference(pictures.resized(grey, *size, method), expected) <= 2


@pytest.mark.parametrize(("angle", "shift"), [(0, -3), (0, 500), (7, -2.5), (90, 4), (200, 20)])
def test_warping(shape, angle, shift):
    grey, back = noise(shape), cv2.getRotationMatrix2D((0, 0), angle, 1)
    back[:, 2] = shift
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(grey, back, (50, 45), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    assert difference(pictures.warped(grey, back, 50, 45), expected) <= 8


@pytest.mark.parametrize("window", [(1, 5), (3, 3), (4, 1), (15, 7)])
def test_morphology(shape, window):
    grey, kernel = noise(shape), np.ones(window, np.uint8)
    assert difference(pictures.dilated(grey, *window), cv2.dilate(grey, kernel)) == 0
    assert difference(pictures.eroded(grey, *window), cv2.erode(grey, kernel)) == 0


def test_arithmetic(shape):
    first, second = noise(shape), noise(shape, 1)
    quotient = (first * 255.0 / second.clip(1)).round().clip(0, 255)
    assert difference(pictures.divided(first, second), quotient) <= 1
    sums = (first.astype(int) * second).cumsum(0).cumsum(1)
    assert difference(pictures.integral(first, second), np.pad(sums, (1, 0))) == 0


@pytest.mark.parametrize("level", [0, 100, 150, 256])
@pytest.mark.parametrize("neighbours", [4, 8])
def test_components(shape, level, neighbours):
    mask = noise(shape) < level
    ours = Components(mask, diagonals=neighbours == 8)
    stats = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=neighbours)[2][1:]
    stats[:, 2:4] += stats[:, :2]
    assert sorted(np.column_stack([ours.boxes(), ours.areas()]).tolist()) == sorted(stats.tolist())


def test_the_least_rectangle(shape):
    pieces = Components(mask := noise(shape) < 100)
    y, x = np.nonzero(mask)
    for label in range(len(pieces.boxes())):
        points = np.column_stack([x, y])[pieces.labels_at(x, y) == label]
        length, height = least_rectangle(pieces.hull(label))[2:4]
        expected = np.prod(cv2.minAreaRect(points.astype(np.float32))[1])
        assert length * height == pytest.approx(expected, abs=0.01)


def test_an_install_with_no_compiler_gets_the_same_pixels(shape, monkeypatch):
    grey, other, back = noise(shape), noise(shape, 1), cv2.getRotationMatrix2D((9, 9), 23, 0.9)

    def results(loops):
        monkeypatch.setattr(pictures, "_loops", loops)
        made = [pictures.resized(grey, 19, 53, method) for method in (pictures.AREA, pictures.LINEAR)]
        made += [pictures.scaled(grey, scale) for scale in (0.3, 1.7)]
        made += [pictures.warped(grey, back, 50, 45, fill) for fill in (-1, 255)]
        made += [pictures.divided(grey, other, 240), pictures.integral(grey, other)]
        return [each.tolist() for each in made]

    assert results(numpy_kernels) == results(kernels)


def test_the_unchecked_loops_refuse_what_would_take_them_out_of_bounds(shape):
    grey, wider = noise(shape), noise((shape[0], shape[1] + 1))
    for call in (
        lambda: kernels.resample(grey.data, wider.data, 1.0, 0),
        lambda: kernels.resample(grey.data, grey.copy().data, float("nan"), 0),
        lambda: kernels.warp(grey.data, wider.data, (1, 0, float("inf"), 0, 1, 0), 0),
        lambda: kernels.divide(grey.ravel().data, grey.ravel().data, wider.ravel().data, 255),
        lambda: kernels.integrate(grey.data, grey.data, np.zeros(shape).data),
    ):
        with pytest.raises(ValueError, match="shapes"):
            call()
