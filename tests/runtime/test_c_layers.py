"""The layers of the C runtime: the lint check of its includes, and the calls between its object files."""

import runpy
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from byname.core.options import FEATURES
from support.helpers import ROOT, run_command

CHECKER = ROOT / ".ci" / "check_c_layers.py"
FIRMWARE = ROOT / "firmware"


def test_firmware_passes_the_layer_check():
    assert run_command(sys.executable, CHECKER) == ""


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("runtime/image/trie.c", '#include "bn_view.h"', "view/ is a later layer than image/"),
        ("runtime/text/bn_text.h", "#  include <graph.h>", "encoder/ is a later layer than text/"),
        ("runtime/encoder/kernels/kernels_dsp.c", '#include "bn_score.h"', "score/ is a later layer than encoder/"),
        ("runtime/query/resolve.c", '#include "bn_update.h"', "update/ is a later layer than query/"),
        ("runtime/update/mount.c", '#include "bn_search.h"', "may not depend on the query layer search/"),
        ("runtime/grammar/find.c", '#include "bn_store.h"', "only through the functions of view/"),
        ("runtime/view/bn_view.h", '#include "bn_store.h"', "only through the functions of view/"),
        ("runtime/view/scope.c", '#include "../image/bn_image.h"', "by a path"),
        ("runtime/search/lookup.c", "#if BYNAME_WITH_UPDATES", "uses BYNAME_WITH_UPDATES"),
        ("runtime/search/lookup.c", "return names->store;", "uses ->store"),
        ("harness/frame.c", '#include "bn_base.h"', "harness/ may include only public headers"),
        ("ports/zephyr/zephyr.c", '#include "constants.h"', "ports/ may include only public headers"),
        ("runtime/score/internal.h", "", "must be bn_score.h"),
        ("runtime/update/log.c", "", "has the base name of runtime/store/log.c"),
        ("runtime/extra.c", "", "is in no layer"),
    ],
)
def test_layer_check_rejects_a_violation(tmp_path, path, line, expected):
    shutil.copytree(FIRMWARE, tmp_path, dirs_exist_ok=True)
    with (tmp_path / path).open("a", encoding="utf-8") as file:
        print(line, file=file)
    process = subprocess.run([sys.executable, CHECKER, tmp_path], capture_output=True, text=True)
    assert process.returncode == 1
    [message] = process.stderr.splitlines()
    assert message.startswith(f"{path}:")
    assert expected in message


def read_call_graph(library_directory, object_directory):
    """Returns the sources whose symbols each source references. Without optimization, no call is eliminated."""
    sources = sorted((library_directory / "src").glob("*.c"))
    run_command("cc", "-O0", "-c", f"-I{library_directory / 'include'}", *sources, cwd=object_directory)
    listing = run_command("nm", "-A", "-P", "-g", *(f"{source.stem}.o" for source in sources), cwd=object_directory)
    symbols = [line.replace(".o:", ".c").split()[:3] for line in listing.splitlines()]
    definitions = {name: source for source, name, kind in symbols if kind != "U"}
    graph = {source.name: set() for source in sources}
    for source, name, kind in symbols:
        if kind == "U" and name.lstrip("_").startswith(("bn_", "byname_")):
            graph[source].add(definitions[name])
    return graph


@pytest.mark.parametrize("features", ["all", "none"])
def test_no_call_goes_to_a_later_layer_or_forms_a_cycle(shared_build, host_build, tmp_path, features):
    library_directory = shared_build("full", model="small", features=FEATURES) if features == "all" else host_build
    graph = read_call_graph(library_directory, tmp_path)
    layers = runpy.run_path(str(CHECKER))["LAYERS"]
    runtime = FIRMWARE / "runtime"
    ranks = {path.name: layers.index(path.relative_to(runtime).parts[0]) for path in runtime.rglob("*.c")}
    ranks["encoder.c"] = layers.index("encoder")
    assert "rerank.c" in graph["stages.c"]
    assert [(caller, callee) for caller in graph for callee in graph[caller] if ranks[callee] > ranks[caller]] == []
    TopologicalSorter(graph).prepare()  # raises CycleError
