"""Running a pipeline, once or on each frame of a stream."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from ocula import _contents, _deferral, _wire
from ocula._call import SERVICE, Call
from ocula._errors import InvalidArgumentError
from ocula._pipeline import Built, Pipeline
from ocula._results import Outputs
from ocula._streams import Stream
from ocula._wire import Input
from ocula.v1 import pipeline_pb2 as pb

Inputs = Input | Mapping[str, Input]


def _build(pipeline: Pipeline) -> Built:
    if not isinstance(pipeline, Pipeline):
        raise InvalidArgumentError(f"pipeline is a {type(pipeline).__name__}, not a Pipeline")
    # Its message is copied into requests, so its constants cannot wait for shared memory.
    with _deferral.deferring(is_wanted=False):
        return pipeline.build()


def _write_inputs(
    request: pb.RunPipelineRequest | pb.PipelineStreamRequest, built: Built, inputs: Inputs
) -> None:
    if not isinstance(inputs, Mapping):
        if len(built.inputs) != 1:
            names = ", ".join(built.inputs) or "none"
            raise InvalidArgumentError(
                f"an input has no name, and the pipeline's inputs are {names}"
            )
        inputs = {built.inputs[0]: inputs}
    for name, tensor in inputs.items():
        built.write(request.inputs.add(), name, tensor)


def _read_outputs(
    response: pb.RunPipelineResponse | pb.PipelineStreamResponse, built: Built
) -> Outputs:
    arrays = {output.name: _wire.read_tensor(output.tensor) for output in response.outputs}
    outputs = Outputs()
    for key, value in built.outputs.items():
        if value.name in arrays:
            parts = [arrays[name] for name in value.tensor_names()]
            outputs[key] = value.results.gather(*parts) if value.results else parts[0]
        elif why := response.report.skipped.get(value.name.partition(".")[0]):
            outputs.skipped[key] = why
    return outputs


def run(
    pipeline: Pipeline,
    inputs: Inputs | None = None,
    /,
    *,
    encoding: Literal["raw", "png"] = "raw",
    timeout: float | None = None,
    **named: Input,
) -> Call[Outputs]:
    """Runs a pipeline once, and returns its outputs by name.

    Give its inputs as keywords, or in a dict, or alone if it has only one. With `encoding="png"`,
    each uint8 or uint16 image comes back as the bytes of a PNG file, as from cv2.imencode.
    """
    built = _build(pipeline)
    request = pb.RunPipelineRequest(pipeline=built.message)
    for content in built.named.values():
        if not _contents.try_to_name(content):
            content.put_in(request)
    if inputs is not None:
        _write_inputs(request, built, inputs)
    _write_inputs(request, built, named)
    if encoding != "raw":
        _wire.write_encoding(request.output, encoding)
    return Call(
        SERVICE + "RunPipeline",
        request,
        pb.RunPipelineResponse,
        lambda response: _read_outputs(response, built),
        timeout,
    )


class PipelineStream(Stream):
    """A frame is the `inputs` of `run`."""

    def __init__(
        self, pipeline: Pipeline, max_wait: float | None, allow_restart: bool, encoding: str
    ) -> None:
        self._built = _build(pipeline)
        opening = pb.PipelineStreamRequest()
        opening.options.pipeline.CopyFrom(self._built.whole())
        super().__init__(
            "PipelineStream", opening, pb.PipelineStreamResponse, max_wait, allow_restart, encoding
        )

    def write_frame(self, request: pb.PipelineStreamRequest, frame: Any) -> None:
        """As for a single call."""
        _write_inputs(request, self._built, frame)

    def read_result(self, response: pb.PipelineStreamResponse) -> Outputs | None:
        """None if every output still waits for a previous frame."""
        outputs = _read_outputs(response, self._built)
        return outputs if outputs or outputs.skipped else None
