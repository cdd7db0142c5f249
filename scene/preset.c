#include "scene/preset.h"

#include "base/sampling.h"

static const quality_preset presets[] = {
    [QUALITY_DRAFT] = {.sensor_promise = 0.03,
                       .picture_promise = 0.06,
                       .worst_promise = 0.1,
                       .patches = 6000,
                       .walks = 1 << 14,
                       .point_rays = 2,
                       .pilots = 512,
                       .verifying_walks = 1 << 15,
                       .tolerance = 1e-2,
                       .sensor_error = 1e-2,
                       .least_batches = 1,
                       .most_batches = 32,
                       .sky_rings = 8,
                       .picture_positions = 250000,
                       .picture_records = 15000,
                       .level_samples = 1.5e6,
                       .record_noise = 0.05,
                       .record_tolerance = 0.04,
                       .edge_samples = 4,
                       .texel_samples = 5e6},
    [QUALITY_NORMAL] = {.sensor_promise = 0.01,
                        .picture_promise = 0.02,
                        .worst_promise = 0.03,
                        .patches = 25000,
                        .walks = 1 << 15,
                        .point_rays = 4,
                        .pilots = 1024,
                        .verifying_walks = 1 << 17,
                        .tolerance = 2e-3,
                        .sensor_error = 6e-3,
                        .least_batches = 2,
                        .most_batches = 128,
                        .sky_rings = 15,
                        .picture_positions = 1000000,
                        .picture_records = 64000,
                        .level_samples = 6e6,
                        .record_noise = 0.03,
                        .record_tolerance = 0.02,
                        .edge_samples = 16,
                        .texel_samples = 20e6},
    [QUALITY_FINAL] = {.sensor_promise = 0.003,
                       .picture_promise = 0.006,
                       .worst_promise = 0.01,
                       .patches = 70000,
                       .walks = 1 << 16,
                       .point_rays = 4,
                       .pilots = 2048,
                       .verifying_walks = 3 << 16,
                       .tolerance = 5e-4,
                       .sensor_error = 2e-3,
                       .least_batches = 8,
                       .most_batches = 1024,
                       .sky_rings = 30,
                       .picture_positions = 2200000,
                       .picture_records = 200000,
                       .level_samples = 16e6,
                       .record_noise = 0.015,
                       .record_tolerance = 0.01,
                       .edge_samples = 32,
                       .texel_samples = 80e6},
};

quality_preset preset_for(const scene_solver *settings) {
    quality_preset chosen = presets[settings->quality];
    if (settings->tolerance > 0)
        chosen.tolerance = settings->tolerance;
    return chosen;
}

uint32_t stream_seed(const lambert_scene *scene, random_stream stream) {
    return (uint32_t)hash_bits((uint64_t)scene->solver.seed << 8 | (stream + 1U));
}
