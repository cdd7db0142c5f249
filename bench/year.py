"""Times `lambert annual`: an office beside a still of it, 100 such offices, and new weather with
the coefficients in the cache."""
import argparse
import csv
import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

MATERIALS = """[scene]
up = z
[material floor]
reflectance = 0.2
[material wall]
reflectance = 0.5
[material ceiling]
reflectance = 0.8
[material concrete]
reflectance = 0.35
[material glass]
transmittance = 0.65
"""


def office(name: str, x: float, z: float, spacing: float) -> str:
    """4 x 8 x 3 m, with a south window, reveals 0.3 m deep, an overhang and a grid."""
    quads = [(0.5, -0.3, 0.9, "3 0 0", "0 0.3 0", "wall"),
             (0.5, -0.3, 2.5, "0 0.3 0", "3 0 0", "wall"),
             (0.5, -0.3, 0.9, "0 0.3 0", "0 0 1.6", "wall"),
             (3.5, -0.3, 0.9, "0 0 1.6", "0 0.3 0", "wall"),
             (0.0, -0.8, 2.7, "0 0.8 0", "4 0 0", "concrete")]
    text = (f"[room {name}]\nmin = {x} 0 {z}\nmax = {x + 4} 8 {z + 3}\n"
            "floor = floor\nwalls = wall\nceiling = ceiling\n"
            f"[opening {name}]\nmin = {x + 0.5} 0 {z + 0.9}\nmax = {x + 3.5} 0 {z + 2.5}\n"
            f"material = glass\n[sensors {name}]\ncorner = {x} 0 {z + 0.8}\n"
            f"edge1 = 4 0 0\nedge2 = 0 8 0\nspacing = {spacing}\n")
    for i, (right, north, up, edge1, edge2, material) in enumerate(quads):
        text += (f"[quad {name} {i}]\ncorner = {x + right} {north} {z + up}\n"
                 f"edge1 = {edge1}\nedge2 = {edge2}\nmaterial = {material}\n")
    return text


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def run(options: argparse.Namespace, scene: Path, command: str, *flags: str) -> str:
    """Runs one command, and describes it in a line of the table."""
    stats = scene.with_suffix(".json")
    line = [options.program, command, scene, "--quiet", "--stats", stats, *flags,
            "--set", f"weather.file={options.weather.resolve()}"]
    before = processor_seconds()
    done = subprocess.run(line + ["--device", options.device] * bool(options.device),
                          stdout=subprocess.PIPE, text=True, check=True)
    used = processor_seconds() - before
    errors = [float(row["error_percent"]) for row in csv.DictReader(done.stdout.splitlines())]
    seconds = json.loads(stats.read_text())["seconds"]
    return (f"{len(errors):8}{seconds['total'] - seconds['compile']:9.2f}{used:13.2f}"
            f"{statistics.fmean(errors):15.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.year", description=__doc__)
    parser.add_argument("--program", default="build/lambert")
    parser.add_argument("--device")
    parser.add_argument("--weather", type=Path, default=Path("assets/weather.wea"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        small, dense, large = (Path(folder) / f"{name}.ini" for name in ("small", "dense", "large"))
        small.write_text(MATERIALS + office("office", 0, 0, 0.4))
        dense.write_text(MATERIALS + office("office", 0, 0, 0.18))
        large.write_text(MATERIALS + "".join(
            office(f"office {i}", 4.25 * (i % 20), 3.25 * (i // 20), 0.572) for i in range(100)))
        still = ("--set", "sun.direction=0 -1 1", "--set", "sky.model=cie12")
        cached = ("--cache", folder)
        run(options, small, "measure", *still)  # these two fill the caches
        run(options, dense, "annual", *cached)
        jobs = [("a still", small, ["measure", *still]),
                ("its year", small, ["annual"]),
                ("its year, draft", small, ["annual", "--quality", "draft"]),
                ("another north, cached", dense, ["annual", *cached, "--set", "scene.north=1 1 0"]),
                ("100 offices", large, ["annual"])]
        print(f"{'':22} sensors  seconds  processor s  error_percent")
        for name, scene, words in jobs:
            print(f"{name:22}{run(options, scene, *words)}", flush=True)


if __name__ == "__main__":
    main()
