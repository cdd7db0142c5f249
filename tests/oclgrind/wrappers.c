/* The linker's --wrap puts these in the way of the library's own functions. Oclgrind casts under a
 * thousand rays a second, so two of them cut the rays to far fewer than a draft's. */
#include <stdio.h>

#include "scene/preset.h"
#include "sim/device/device.h"
#include "thermal/viewfactors/layout.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker dictates these names
__typeof__(preset_for) __wrap_preset_for;
__typeof__(layout_assign_rays) __wrap_layout_assign_rays, __real_layout_assign_rays;
__typeof__(device_run) __wrap_device_run, __real_device_run;

quality_preset __wrap_preset_for(const scene_solver *settings) {
    size_t factor = settings->averages_patches ? 5 : 1; /* a year starts with a fifth of these */
    return (quality_preset){.patches = 8 * factor,
                            .walks = 16 * factor,
                            .point_rays = 2,
                            .pilots = 2 * factor,
                            .verifying_walks = 1,
                            .sensor_promise = 10,
                            .picture_promise = 10,
                            .worst_promise = 30,
                            .tolerance = settings->tolerance > 0 ? settings->tolerance : 0.5,
                            .sensor_error = 1,
                            .least_batches = 1,
                            .most_batches = 1,
                            .sky_rings = 2,
                            .picture_positions = 8,
                            .picture_records = 4,
                            .level_samples = 256,
                            .record_noise = 1,
                            .record_tolerance = 0.5,
                            .edge_samples = 1,
                            .texel_samples = 2e4};
}

lambert_status __wrap_layout_assign_rays(const lambert_scene *scene, factor_settings settings,
                                         const bool *is_exact, layout *l, arena *scratch,
                                         lambert_error *error) {
    settings.ray_shift = 32; /* leaves each row its minimum of rays */
    return __real_layout_assign_rays(scene, settings, is_exact, l, scratch, error);
}

/* Names each kernel that gets work, for the script to hold against the sources. */
lambert_status __wrap_device_run(lambert_device *device, const device_launch *launch,
                                 lambert_error *error) {
    if (launch->items > 0)
        printf("launched %s\n", launch->kernel);
    return __real_device_run(device, launch, error);
}
// NOLINTEND(bugprone-reserved-identifier)
