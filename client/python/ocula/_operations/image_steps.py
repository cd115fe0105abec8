"""The steps that join operations. Only pipelines have them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

from numpy.typing import DTypeLike

from ocula._call import Results
from ocula._errors import InvalidArgumentError
from ocula._operations.options import ChannelOrder, Interpolation, LocalMethod
from ocula._values import Value
from ocula._wire import Input

ONE_IMAGE = Results(("image",))
_MASK_AND_LEVEL = Results(("image", "level"), lambda mask, _: mask)


class ImageSteps(ABC):
    """Those methods of `Pipeline`."""

    @abstractmethod
    def _add_declared(
        self, field: str, name: str | None, results: Results = ONE_IMAGE, /, **arguments: Any
    ) -> Value:
        """Adds a step, given its field of the protocol's Step."""

    def threshold(
        self,
        image: Input,
        level: float | Literal["otsu"],
        *,
        invert: bool = False,
        name: str | None = None,
    ) -> Value:
        """A uint8 mask that is 255 where the image is above `level`, as cv2.threshold.

        "otsu" takes the level that best splits the histogram, which is the result `["level"]`.
        """
        if not isinstance(level, str):
            return self._add_declared("threshold", name, image=image, level=level, invert=invert)
        if level.lower() != "otsu":
            raise InvalidArgumentError(
                f"step \"{name or 'threshold'}\": level is {level!r}; it must be a number or 'otsu'"
            )
        return self._add_declared(
            "threshold", name, _MASK_AND_LEVEL, image=image, otsu=True, invert=invert
        )

    # generated: step_methods -threshold

    def grey(
        self, image: Input, *, channel_order: ChannelOrder = "bgr", name: str | None = None
    ) -> Value:
        """Colour to grey, as OpenCV's cvtColor.

        A grey image stays as it is.

        - `image`: What to turn grey. uint8, uint16 or float32, with 1, 3 or 4 channels.
        - `channel_order`: The order of colour channels, for turning them grey.
        """
        return self._add_declared("grey", name, image=image, channel_order=channel_order)

    def convert(
        self,
        image: Input,
        dtype: DTypeLike | None = None,
        *,
        scale: float = 1,
        offset: float = 0,
        name: str | None = None,
    ) -> Value:
        """`image * scale + offset` in another type or the same, as OpenCV's convertTo.

        Integers are rounded to even and saturated, and NaN becomes 0. The arithmetic is float32
        unless either type is int32 or float64, which need a device with float64.

        - `image`: What to convert. uint8, int8, uint16, int16, int32, float16, float32 or float64,
          with 1, 2, 3 or 4 channels.
        - `dtype`: The result's type. By default the image's. One of uint8, int8, uint16, int16,
          int32, float16, float32, float64.
        - `scale`: What each element is multiplied by. Finite.
        - `offset`: What is then added. Finite.
        """
        return self._add_declared(
            "convert", name, image=image, dtype=dtype, scale=scale, offset=offset
        )

    def crop(self, image: Input, region: Sequence[int], *, name: str | None = None) -> Value:
        """A part of an image.

        The region must lie inside the image, and not be empty.

        - `image`: What to cut from. Any type, with 1, 2, 3 or 4 channels.
        - `region`: The part: x, y, width and height.
        """
        return self._add_declared("crop", name, image=image, region=region)

    def resize(
        self,
        image: Input,
        size: int | Sequence[int] | None = None,
        *,
        scale: float | None = None,
        interpolation: Interpolation = "linear",
        name: str | None = None,
    ) -> Value:
        """An image at another size, as OpenCV's resize.

        It takes a size or a scale. Flow's vectors are not rescaled.

        - `image`: What to resize. uint8, uint16, int16 or float32, with 1, 2, 3 or 4 channels.
        - `size`: The result's width and height. Each side from 1 to 65535, in pixels.
        - `scale`: What both sides are multiplied by. They are then rounded to even. Finite.
        - `interpolation`: How the result's pixels are made.
        """
        return self._add_declared(
            "resize", name, image=image, size=size, scale=scale, interpolation=interpolation
        )

    def difference(self, first: Input, second: Input, *, name: str | None = None) -> Value:
        """`first - second`, as OpenCV's subtract.

        The result has the images' type and shape. Integers saturate. A minimum or maximum is NaN
        only where both images are.

        - `first`: One image. uint8, uint16, int16 or float32, with 1, 2, 3 or 4 channels.
        - `second`: Another, of the same type, size and channels. uint8, uint16, int16 or float32,
          with 1, 2, 3 or 4 channels.
        """
        return self._add_declared("difference", name, first=first, second=second)

    def absolute_difference(self, first: Input, second: Input, *, name: str | None = None) -> Value:
        """`|first - second|`, as OpenCV's absdiff.

        The result has the images' type and shape. Integers saturate. A minimum or maximum is NaN
        only where both images are.

        - `first`: One image. uint8, uint16, int16 or float32, with 1, 2, 3 or 4 channels.
        - `second`: Another, of the same type, size and channels. uint8, uint16, int16 or float32,
          with 1, 2, 3 or 4 channels.
        """
        return self._add_declared("absolute_difference", name, first=first, second=second)

    def minimum(self, first: Input, second: Input, *, name: str | None = None) -> Value:
        """The lesser of each pair of elements. With a mask of 0 and 255, that applies it to bytes.

        The result has the images' type and shape. Integers saturate. A minimum or maximum is NaN
        only where both images are.

        - `first`: One image. uint8, uint16, int16 or float32, with 1, 2, 3 or 4 channels.
        - `second`: Another, of the same type, size and channels. uint8, uint16, int16 or float32,
          with 1, 2, 3 or 4 channels.
        """
        return self._add_declared("minimum", name, first=first, second=second)

    def maximum(self, first: Input, second: Input, *, name: str | None = None) -> Value:
        """The greater of each pair of elements. For masks, that is their union.

        The result has the images' type and shape. Integers saturate. A minimum or maximum is NaN
        only where both images are.

        - `first`: One image. uint8, uint16, int16 or float32, with 1, 2, 3 or 4 channels.
        - `second`: Another, of the same type, size and channels. uint8, uint16, int16 or float32,
          with 1, 2, 3 or 4 channels.
        """
        return self._add_declared("maximum", name, first=first, second=second)

    def magnitude(self, flow: Input, *, name: str | None = None) -> Value:
        """The length of each vector of a flow field, as OpenCV's magnitude.

        The result is float32 [height, width], in pixels.

        - `flow`: The vectors, where int16 counts 1/32 pixel. float32, float16 or int16, with 2
          channels.
        """
        return self._add_declared("magnitude", name, flow=flow)

    def local_threshold(
        self,
        image: Input,
        method: LocalMethod = "mean",
        *,
        window: int = 15,
        offset: float | None = None,
        k: float | None = None,
        range: float | None = None,
        invert: bool = False,
        name: str | None = None,
    ) -> Value:
        """A mask that is 255 where an image is above the level of its surroundings.

        As OpenCV's adaptiveThreshold or scikit-image's threshold_sauvola. The result is uint8, of
        the image's shape. Nothing is above the level of a window that holds NaN, infinity or a no-
        data value (see docs/ranges.md).

        - `image`: What to compare. float32 needs a device with float64. uint8, uint16, int16 or
          float32, with 1 channel.
        - `method`: The level: `mean - offset`, or Sauvola's `mean * (1 + k * (deviation / range -
          1))`.
        - `window`: The window's side, which hardly changes the time. Odd, from 3 to 2047, in
          pixels.
        - `offset`: Only for the mean. By default 0. Finite.
        - `k`: Only for Sauvola's method. By default 0.2. Finite.
        - `range`: Only for Sauvola's method: the greatest standard deviation to expect. If it is
          set, black is 0. By default it suits the image's values: 127.5 for bytes or floats in 0 to
          255, and 2047.5 for 12 bits. The report gives it. Finite and above 0.
        - `invert`: Whether to swap 0 and 255.
        """
        return self._add_declared(
            "local_threshold",
            name,
            image=image,
            method=method,
            window=window,
            offset=offset,
            k=k,
            range=range,
            invert=invert,
        )

    def add_weighted(
        self,
        first: Input,
        second: Input,
        *,
        alpha: float = 0.5,
        beta: float = 0.5,
        gamma: float = 0,
        name: str | None = None,
    ) -> Value:
        """`first * alpha + second * beta + gamma`, as OpenCV's addWeighted.

        The result has the images' type and shape. The arithmetic is float32, and integers are
        rounded to even and saturated.

        - `first`: One image. uint8, uint16, int16 or float32, with 1, 2, 3 or 4 channels.
        - `second`: Another, of the same type, size and channels. uint8, uint16, int16 or float32,
          with 1, 2, 3 or 4 channels.
        - `alpha`: The weight of the first. Finite.
        - `beta`: The weight of the second. Finite.
        - `gamma`: What is added to their sum. Finite.
        """
        return self._add_declared(
            "add_weighted", name, first=first, second=second, alpha=alpha, beta=beta, gamma=gamma
        )

    def in_range(
        self,
        image: Input,
        lower: float | Sequence[float],
        upper: float | Sequence[float],
        *,
        name: str | None = None,
    ) -> Value:
        """A mask that is 255 where every channel lies within its bounds, as OpenCV's inRange.

        The result is uint8 [height, width]. Each bound is one number for every channel, or one for
        each. For an integer image they are first rounded to even. NaN is in no range.

        - `image`: What to compare. uint8, uint16, int16 or float32, with 1, 2, 3 or 4 channels.
        - `lower`: The least values that count. A number.
        - `upper`: The greatest values that count. A number.
        """
        return self._add_declared("in_range", name, image=image, lower=lower, upper=upper)

    # end generated
