#include "sim/transport/host_walks.h"

#include "sim/transport/starts.h"

static float cosine_to_sun(const host_bvh *world, const host_hit *hit, vec3 sun) {
    double cosine = hit->side == NONE ? 0 : vec_dot(hit->normal, sun);
    return cosine > 0 && search_ray(world, hit->position, sun).side == NONE ? (float)cosine : 0;
}

void walk_on_host(const host_bvh *world, const ray *starts, size_t count, size_t steps, vec3 sun,
                  surface_point *points, float *sunlit) {
    for (size_t walk = 0; walk < count; walk++) {
        uint64_t random = ~(uint64_t)walk * 64;
        ray next = starts[walk];
        host_hit hit = {0};
        for (size_t i = walk * steps; i < (walk + 1) * steps; i++) {
            if (hit.side != NONE)
                hit = search_ray(world, unpack(next.origin), unpack(next.direction));
            points[i] = (surface_point){pack(hit.position), hit.side};
            sunlit[i] = cosine_to_sun(world, &hit, sun);
            if (hit.side != NONE)
                next = leave_surface(hit.position, hit.normal, &random);
        }
    }
}
