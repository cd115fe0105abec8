"""Reports motion by zone in a video file.

python examples/motion_zones.py VIDEO [COLUMNS ROWS]

Each frame is sent once, and only a few numbers for each zone come back.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator

import cv2

import ocula


def frames_of(video: cv2.VideoCapture) -> Iterator[ocula.Frame]:
    """Grey frames, whose ids are their times in milliseconds."""
    while (frame := video.read()[1]) is not None:
        yield ocula.Frame(
            round(video.get(cv2.CAP_PROP_POS_MSEC)), cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        )


def main(path: str, columns: int = 3, rows: int = 2) -> None:
    """Prints a line for each zone of each frame in which over 5% of the pixels move."""
    video = cv2.VideoCapture(path)
    if not video.isOpened():
        sys.exit(f"cannot read {path} as a video")
    width = int(video.get(cv2.CAP_PROP_FRAME_WIDTH)) // columns
    height = int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)) // rows
    zones = [(x * width, y * height, width, height) for y in range(rows) for x in range(columns)]

    with ocula.Client() as client:
        for reply in client.flow_replies(frames_of(video), regions=zones, speed_threshold=1):
            time = f"{reply.frame_id / 1000:7.2f} s"
            if reply.error:
                print(f"{time}  {reply.error}", file=sys.stderr)
            for zone, motion in enumerate(() if reply.result is None else reply.result):
                if motion["moving"] > 0.05:
                    print(
                        f"{time}  zone {zone}: {motion['moving']:4.0%} moving,"
                        f" mean ({motion['mean_x']:+.2f}, {motion['mean_y']:+.2f}) px"
                    )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 4):
        sys.exit(__doc__)
    main(sys.argv[1], *map(int, sys.argv[2:]))
