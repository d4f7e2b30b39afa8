#!/usr/bin/env python3
"""Takes the measurements of the LOD chain, and of the runner on one machine, one after another."""
import argparse
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ifile", help="a folder with ifile's lod-chain.mjs and measure.mjs, and looks.mjs")
    parser.add_argument("meshes", type=Path,
                        help="holds the folders plain (bare OBJ), obj (with attributes) and gltf, and any others")
    options = parser.parse_args()
    plain, attributed, gltf = (str(options.meshes / name) for name in ("plain", "obj", "gltf"))
    commands = [["lod.py", options.ifile, plain], ["lod.py", options.ifile, attributed],
                ["quality.py", options.ifile, plain], ["scale.py", options.ifile],
                ["batch.py", str(options.meshes)], ["gltfpack.py", gltf], ["overhead.py"], ["growth.py"]]
    failed = False
    for script, *arguments in commands:
        print(f"\n$ bench/{script}", *arguments, flush=True)
        failed |= subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments]).returncode != 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
