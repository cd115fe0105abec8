"""ocula.cv against both releases of cv2, on random calls."""

import subprocess
import sys

import pytest

import cv_parity
from cascades import with_opencv4
from harness import environment


@pytest.mark.parametrize("family", cv_parity.FAMILIES, ids=lambda family: family.__name__)
def test_random_calls_equal_the_installed_cv2s(client, family):
    cv_parity.check_family(family)


def test_random_calls_equal_opencv_4s(server, client):
    env = environment({**with_opencv4(), "OCULA_SERVER": server.address})
    assert subprocess.check_output([sys.executable, cv_parity.__file__], env=env).startswith(b"4.")
