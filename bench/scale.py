#!/usr/bin/env python3
"""Time and peak memory on 1 million triangles, beside ifile's script, and on 10 million."""
import argparse

from chains import add_scripts_argument, in_a_copy, runner_on, script_on
from generated import bumpy_ring
from timing import RUNNER, median_costs, scratch_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_scripts_argument(parser)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="leave out the 10 million")
    options = parser.parse_args()
    with scratch_folder() as scratch:
        million = bumpy_ring(1_000_000)
        programs = {"script, 1 million": script_on(million, scratch, options.ifile),
                    "runner, 1 million": runner_on(million, scratch)}
        if not options.quick:
            programs["runner, 10 million"] = in_a_copy(bumpy_ring(10_000_000), scratch / "ten", [RUNNER, "lod"])
        costs = median_costs(list(programs.values()), options.turns)
    for name, cost in zip(programs, costs):
        print(f"{name:20}{cost.seconds:8.2f} s{cost.megabytes:7.0f} MB")
    script, ours, *larger = costs
    print(f"1 million: {script.seconds / ours.seconds:.1f} times the script's speed")
    for ten in larger:
        print(f"10 million over 1 million: time {ten.seconds / ours.seconds:.1f},",
              f"memory {ten.megabytes / ours.megabytes:.1f}")


if __name__ == "__main__":
    main()
