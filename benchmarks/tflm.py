"""The native back end beside TFLite Micro: instructions, flash and RAM."""

from collections.abc import Iterator, Sequence

from byname import TfliteMicro
from byname.boards.firmware import link_firmware
from byname.core.resolver import Query
from byname.core.results import Stage, Trace
from byname.output.directory import open_build_directory
from byname.output.publish import write_files
from byname.pipeline.builder import Build
from workspace import (
    Row,
    Sample,
    Workspace,
    attach_goal,
    compute_median,
    compute_median_instructions,
    open_device,
    resolve_samples,
)

_INVOKE_CALL = b"interpreter.Invoke() != kTfLiteOk"


def measure_encodings(build: Build, samples: Sequence[Sample]) -> list[int]:
    """Return the instructions of the first encoding of each sample that needs one."""
    counts = []
    with open_device(build) as device:
        for sample in samples:
            trace: Trace = []
            device.run_query(Query(sample.mention), trace)
            counts += [step.cost or 0 for step in trace if step.stage == Stage.ENCODE][:1]
    return counts


def remove_invoke_call(build: Build) -> None:
    """Relink the firmware of `build` so that it sets up the interpreter but never invokes it."""
    directory = open_build_directory(build.folder)
    files = {name: directory.read_file(name) for name in directory.files if name.startswith(("src/", "include/"))}
    [encoder_name] = [name for name, text in files.items() if _INVOKE_CALL in text]
    files[encoder_name] = files[encoder_name].replace(_INVOKE_CALL, b"false")
    write_files(build.folder, link_firmware(build.target, files, directory.build_id, build.image_parts).files)


def measure_backends(workspace: Workspace) -> Iterator[Row]:
    options, samples = workspace.options, workspace.read_samples("contacts")
    models = [("default", "default", 0.5), ("SmallER", options.smaller_model, 0.667)]  # the goal is native / tflm
    for model_name, model, goal in models[: 2 if options.smaller_model else 1]:
        for target, library in options.tflm_library:
            cells: dict[str, list[int]] = {"Encoder": [], "Whole call": [], "Code": [], "Weights": [], "RAM": []}
            for backend in (None, TfliteMicro(library, options.tflm_include)):
                build = workspace.build_catalog("contacts", target, model=model, tflm=backend, updates=True)
                with open_device(build) as device:
                    cells["Whole call"].append(compute_median_instructions(resolve_samples(device, samples)))
                    cells["RAM"].append(build.memory["ram"].parts["scratch"] + device.handshake())
                cells["Code"].append(build.memory["flash"].parts["code"])
                cells["Weights"].append(sum(usage.parts.get("encoder weights", 0) for usage in build.memory.values()))
                counts = measure_encodings(build, samples)
                if backend:
                    remove_invoke_call(build)
                    counts = [
                        total - setup for total, setup in zip(counts, measure_encodings(build, samples), strict=True)
                    ]
                cells["Encoder"].append(compute_median(counts))
            ratio = attach_goal(cells["Encoder"][0] / cells["Encoder"][1], maximum=goal)
            yield "backends", f"{model_name}, {target}", {"Encoder ratio": ratio, **cells}
