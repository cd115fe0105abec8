"""The manual's examples run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from harness import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/clients.md"])
def test_python_examples(command, stereo, page):
    cv2.imwrite("a.png", stereo[0][:99, :99])
    cv2.imwrite("b.png", stereo[1][:99, :99])
    assert blocks(page, "python")
    for example in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", example], check=True)


def test_command_examples(command, stereo, random):
    Path("frames").mkdir()
    for name in ("a.png", "b.png", "page.jpg", "frames/1.png", "frames/2.png"):
        cv2.imwrite(name, np.tile(stereo[0][:40], (1, 2, 1)))
    cv2.imwrite("marks.png", 255 * np.eye(40, dtype=np.uint8))
    for name in ("query", "train"):
        np.save(name, random.integers(0, 256, (9, 32), np.uint8))
    lines = [shlex.split(line) for line in blocks("docs/clients.md", "sh")[0].splitlines()]
    assert len(lines) > 5
    for _, *arguments in lines:
        command(*arguments)
