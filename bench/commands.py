"""Times every command on a generated building and on one with ten times the rooms. Ranks them by
their distance from what their rays and bytes must cost, and flags those that outgrow their job."""
import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tests.trial.parts import WALL, ceiling_grid, daylight, furnish, lamp, outdoors, room, window
from tests.trial.scene import UP, Box, Scene, add

from .peers.process import Failure, Stopwatch

GROWTH = 10
# Times vary by a third between runs, so only more than this is faster growth.
FLAGGED_GROWTH = 1.3 * GROWTH
# A stage with fewer rays is too short to show their rate.
TIMED_RAYS = 500_000

WEATHER = Path(__file__).resolve().parent.parent / "assets" / "weather.wea"
YEAR = ["annual", "--set", f"weather.file={WEATHER}"]
FADE = [word for key in ("position=1 1 2", "flux@0=100", "flux@7=900")
        for word in ("--set", f"light fading.{key}")]

# An @ stands for the folder of the outputs.
COMMANDS = {
    "check": ["check"],
    **{f"measure by {by}": ["measure", "--by", by]
       for by in ("point", "grid", "light", "material", "object", "face")},
    "measure, report": ["measure", "--report", "@/report.html"],
    "render": ["render", "--output", "@/still.png"],
    "render 8 frames": ["render", "--frames", "0:7", "--output", "@/frame-#.png", *FADE],
    "bake": ["bake", "--output", "@/unlit.glb"],
    "bake, lightmap": ["bake", "--output", "@/model.glb", "--lightmap", "@/lightmap.exr"],
    "bake, probes": ["bake", "--probes", "@/probes.json", "--spacing", "2"],
    "viewfactors by face": ["viewfactors", "--by", "face", "--output", "@/factors.mtx"],
    "heat": ["heat", "--set", "sky.temperature=280"],
    "annual": YEAR,
    "annual, report": [*YEAR, "--report", "@/year.html"],
}


def building(rooms: int) -> Scene:
    """A row of furnished rooms, each with a window, lamps, a heater and a grid of 48 sensors."""
    s = Scene(1, f"{rooms} rooms", 0)
    s.turn, s.shift = 0, (0, 0, 0)
    daylight(s, sunny=1)
    hot = s.section("material", temperature=330)
    spaces = [room(s, (i * (4 + WALL), 0, 0), (4, 6, 3)) for i in range(rooms)]
    for inside in spaces:
        window(s, inside)
        for position in ceiling_grid(inside, 1, 2, 0.3):
            lamp(s, position, 5000)
        s.solid(Box(inside.at(0.3, 0.01, 0.03), inside.at(0.7, 0.02, 0.13)), hot)
        furnish(s, inside, 8)
        s.section("sensors", corner=s.point(add(inside.low, UP, 0.8)), edge1="4 0 0",
                  edge2="0 6 0", spacing=0.75)
    outdoors(s, spaces)
    s.section("camera", position=s.point(spaces[0].at(0.9, 0.95, 0.7)),
              target=s.point(spaces[0].at(0.3, 0, 0.4)), width=round(320 * rooms ** 0.5),
              height=round(180 * rooms ** 0.5))
    return s


def write_building(folder: Path, rooms: int) -> Path:
    folder.mkdir()
    for name, text in building(rooms).files().items():
        (folder / name).write_text(text)
    return folder / "scene.ini"


@dataclass(frozen=True)
class Run:
    seconds: float
    rays: dict[str, int]  # by stage
    stage_seconds: dict[str, float]
    moved_bytes: int  # of the inputs, the outputs and the device's buffers

    def rays_per_second(self) -> float:
        """Of the fastest stage."""
        return max((rays / self.stage_seconds[stage] for stage, rays in self.rays.items()
                    if rays >= TIMED_RAYS), default=0)

    def longest_stage(self) -> str:
        return max(self.stage_seconds, key=lambda stage: self.stage_seconds[stage], default="")


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())


def run(options: argparse.Namespace, scene: Path, words: list[str], is_cold: bool = False) -> Run:
    with tempfile.TemporaryDirectory() as outputs, tempfile.TemporaryDirectory() as scratch:
        stats = Path(scratch) / "stats.json"
        line: list[str | Path] = [options.program, words[0], scene, "--quiet"]
        line += ["--quality", options.quality]
        line += [outputs + word[1:] if word.startswith("@") else word for word in words[1:]]
        if words[0] != "check":
            line += ["--stats", stats, *["--device", options.device] * bool(options.device)]
        caches = dict.fromkeys(("POCL_CACHE_DIR", "CUDA_CACHE_PATH"), scratch) if is_cold else {}
        done = Stopwatch(options.cpu_time).run(line, environment={**os.environ, **caches})
        found = json.loads(stats.read_text()) if stats.exists() else {"seconds": {"total": 1}}
        total = found["seconds"].pop("total")
        scale = done.seconds / total if options.cpu_time else 1
        files = bytes_in(scene.parent) + bytes_in(Path(outputs)) + len(done.output)
        return Run(done.seconds, found.get("rays", {}),
                   {stage: scale * seconds for stage, seconds in found["seconds"].items()},
                   files + found.get("device_bytes", 0))


def copied_bytes_per_second() -> float:
    source, target = bytearray(b"1" * (1 << 26)), bytearray(b"0" * (1 << 26))
    started = time.process_time()
    target[:] = source
    return len(source) / (time.process_time() - started)


@dataclass(frozen=True)
class Row:
    name: str
    cold: Run | None
    small: Run
    large: Run


def measure(options: argparse.Namespace, name: str, small: Path, large: Path) -> Row:
    words = COMMANDS[name]
    cold = run(options, small, words, is_cold=True) if options.cold else None
    run(options, small, words)  # fills the driver's cache
    row = Row(name, cold, run(options, small, words), run(options, large, words))
    print(f"{name}: {row.small.seconds:.2f} s and {row.large.seconds:.2f} s", file=sys.stderr)
    return row


def table(rows: list[Row]) -> Iterable[str]:
    ray_rate = max(one.rays_per_second() for row in rows for one in (row.small, row.large))
    copy_rate = copied_bytes_per_second()

    def least_seconds(one: Run) -> float:
        return (sum(one.rays.values()) / ray_rate if ray_rate else 0) + one.moved_bytes / copy_rate

    yield f"{ray_rate / 1e6:.1f} million rays and {copy_rate / 1e9:.1f} GB a second"
    yield f"{'':20}   cold  small  large  growth  its rays  least  distance  longest stage"
    for row in sorted(rows, key=lambda row: least_seconds(row.large) - row.large.seconds):
        growth, least = row.large.seconds / row.small.seconds, least_seconds(row.large)
        more_rays = sum(row.large.rays.values()) / max(sum(row.small.rays.values()), 1)
        cold = f"{row.cold.seconds:7.2f}" if row.cold else " " * 7
        yield (f"{row.name:20}{cold}{row.small.seconds:7.2f}{row.large.seconds:7.2f}{growth:8.1f}"
               f"{more_rays:10.1f}{least:7.2f}{row.large.seconds - least:10.2f}  "
               f"{row.large.longest_stage()}{'; OUTGROWS ITS JOB' * (growth > FLAGGED_GROWTH)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.commands", description=__doc__)
    option = parser.add_argument
    option("--program", default="build/lambert")
    option("--device")
    option("--quality", choices=["draft", "normal", "final"], default="normal")
    option("--rooms", type=int, default=1, help="of the small building")
    option("--only", default="", metavar="WORD", help="keeps the commands with this in their name")
    option("--cold", action="store_true", help="also runs each with an empty driver cache")
    option("--cpu-time", action="store_true", help="counts processor time")
    options = parser.parse_args()
    names = [name for name in COMMANDS if options.only in name]
    if not names or options.rooms < 1:
        parser.error(f"at least one room is needed, and a command among: {'; '.join(COMMANDS)}")
    with tempfile.TemporaryDirectory() as folder:
        small = write_building(Path(folder) / "small", options.rooms)
        large = write_building(Path(folder) / "large", GROWTH * options.rooms)
        rows = []
        for name in names:
            try:
                rows.append(measure(options, name, small, large))
            except Failure as failure:
                print(failure, file=sys.stderr)
    if rows:
        print(*table(rows), sep="\n")
    sys.exit(len(rows) < len(names))


if __name__ == "__main__":
    main()
