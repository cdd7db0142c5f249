"""Each peer's settings for each case: the best that trials found. lambert has none."""

from dataclasses import dataclass

from .scene import Polygon


@dataclass(frozen=True)
class PictureTuning:
    samples: dict[str, int]  # by path tracer: about what meets the limits
    roulette_depth: int


PICTURE_TUNINGS = {
    "cornell": PictureTuning({"cycles": 2048, "mitsuba": 2048}, roulette_depth=5),
    "office-sun": PictureTuning({"cycles": 1536, "mitsuba": 1024}, roulette_depth=3),
    "kitchen": PictureTuning({"cycles": 32, "mitsuba": 128}, roulette_depth=5),
    "sponza": PictureTuning({"cycles": 256, "mitsuba": 144}, roulette_depth=5),
}


@dataclass(frozen=True)
class SensorTuning:
    divisions: int  # about what meets the limit
    options: str  # of rtrace
    window: Polygon = ()  # daylight's only way in, facing inward: the sky's source, the sun's port
    photons: int = 300_000
    bandwidth: int = 32  # fewer photons a look-up read too bright, and more too dark


WINDOW = ((1, 0, 1), (1, 0, 2.2), (3, 0, 2.2), (3, 0, 1))
CACHED = "-aa 0.2 -ar 16 -dt 0 -dj 0"
UNCACHED = "-aa 0 -dt 0 -dc 1 -dj 0.9 -ds 0.05"  # wide sources make the cache slower

SENSOR_TUNINGS = {
    "office-lamps": SensorTuning(1280, CACHED, photons=200_000),
    "office-panels": SensorTuning(384, UNCACHED, bandwidth=24),
    "office-sky": SensorTuning(3072, UNCACHED, WINDOW),
    "office-sun": SensorTuning(8192, CACHED, WINDOW, bandwidth=48),
    "hall": SensorTuning(
        48, "-aa 0.3 -ar 16 -dt 0.02 -dc 0.75 -dj 0 -ds 0", photons=200_000, bandwidth=40
    ),
}
