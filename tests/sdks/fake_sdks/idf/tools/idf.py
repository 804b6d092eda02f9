"""As much of idf.py as byname calls, for this computer. `flash` writes down what it was asked, beside the port."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

subprocess.run(["cmake", "-G", "Ninja", "-B", "build"], check=True)
subprocess.run(["cmake", "--build", "build"], check=True)
if sys.argv[-1] == "flash":
    Path(sys.argv[sys.argv.index("--port") + 1]).write_text(json.dumps([sys.argv[1:], str(Path.cwd())]))
elif Path("partitions.csv").exists():
    rows = [line.split(", ") for line in Path("partitions.csv").read_text().splitlines() if line[0] != "#"]
    offsets = {row[0]: row[3] for row in rows}
    name, file = Path("build/partition.txt").read_text().split(" ", 1)
    shutil.copy("build/firmware.elf", "build/firmware.bin")
    files = {offsets[name]: file, offsets["factory"]: "firmware.bin"}
    Path("build/flasher_args.json").write_text(json.dumps({"flash_files": files}))
