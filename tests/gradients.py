"""Checking a density's gradient against finite differences."""

import numpy as np


def assert_gradient(density, points, step=1e-5, tolerance=1e-5):
    """Every coordinate at every point, within `tolerance` of 1 plus the slope's size."""
    moves = step * np.eye(points.shape[1])
    for point, gradient in zip(points, density(points)[1], strict=True):
        near, far = (density(point + k * moves)[0] - density(point - k * moves)[0] for k in (1, 2))
        expected = (8 * near - far) / (12 * step)
        np.testing.assert_allclose(gradient, expected, rtol=tolerance, atol=tolerance)
