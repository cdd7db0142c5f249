/* Back sides all around do not prove a solid: a room's faces may point outward. Nor need a solid
 * show only back sides, where it stands against a wall, or be dark, if its bottom is open. So a
 * sensor is buried if it is covered and walled in, some of those walls are back sides, and it gets
 * far less light than their fronts do. */
#include "sim/receivers/buried.h"

#include "scene/shape/outline.h"
#include "sim/receivers/sensors.h"

/* A suspect looks around the horizon, over the dome from the zenith down, and straight down. */
enum { RING = 16, DOME = 16, ZENITH = RING, NADIR = RING + DOME, LOOKS, SUSPECTS_AT_ONCE = 4096 };

/* A space is furniture below this volume, unless it is this share of the whole scene. */
#define FURNITURE_M3 10
#define FURNITURE_SHARE 0.25

/* The share of the light outside that strays into furniture, and into a solid as large as a room.
 * Windows let in more than the latter. */
#define STRAY_IN_FURNITURE 0.25
#define STRAY_IN_BUILDING 1e-3

typedef struct inquest {
    const job *job;
    const world *world;
    gather_plan plan;
    size_t count;
    lambert_reading *suspects[SUSPECTS_AT_ONCE];
    scene_sensor *sensors;
    receiver *footings;
    ray *rays; /* LOOKS a suspect */
    ray_result *landings;

    /* Points just outside the back sides; those of suspect i end at ends[i]. */
    size_t ends[SUSPECTS_AT_ONCE];
    receiver *outside;
    estimate *light;
} inquest;

static vec3 look_direction(vec3 up, int look) {
    if (look == NADIR)
        return vec_scale(up, -1);
    double rise = look < RING ? 0 : 1 - (double)(look - ZENITH) / DOME;
    double turn = 2 * PI * (look < RING ? (look + 0.3) / RING : 0.381966 * look);
    vec3 east = {1, 0, 0};
    vec3 level = vec_step(vec_scale(east, cos(turn)), vec_cross(up, east), sin(turn));
    return vec_step(vec_scale(up, rise), level, sqrt(1 - rise * rise));
}

static bool is_back(ray_result end) {
    return end.point.side != NONE && end.point.side & 1;
}

static double reach_of(const inquest *in, size_t look) {
    return vec_length(
        vec_sub(unpack(in->landings[look].point.position), unpack(in->rays[look].origin)));
}

/* The share of the light outside that a suspect may get and be buried; negative in the open. */
static double stray_share(const inquest *in, size_t suspect) {
    size_t first = suspect * LOOKS;
    int escapes = 0, backs = 0, wall_backs = 0;
    double floor_m2 = 0;
    for (size_t i = 0; i < NADIR; i++) {
        ray_result end = in->landings[first + i];
        escapes += end.point.side == NONE;
        backs += is_back(end);
        wall_backs += i < RING && is_back(end);
        floor_m2 += i < RING ? PI / RING * pow(reach_of(in, first + i), 2) : 0;
    }
    if (escapes > 1 || wall_backs < 2)
        return -1;
    double volume_m3 = floor_m2 * (reach_of(in, first + ZENITH) + reach_of(in, first + NADIR));
    vec3 size = box_size(in->world->scene->outline->bounds);
    if (volume_m3 < lesser(FURNITURE_M3, FURNITURE_SHARE * size.x * size.y * size.z))
        return STRAY_IN_FURNITURE;
    return 2 * backs > NADIR ? STRAY_IN_BUILDING : -1;
}

/* Returns the number of points. */
static size_t step_outside(inquest *in) {
    size_t count = 0;
    for (size_t suspect = 0; suspect < in->count; in->ends[suspect++] = count) {
        if (stray_share(in, suspect) < 0)
            continue;
        for (size_t i = suspect * LOOKS; i < suspect * LOOKS + NADIR; i++) {
            if (!is_back(in->landings[i]))
                continue;
            surface_point inside = in->landings[i].point;
            const triangle_attributes *f = &in->world->geometry->mesh.attributes[inside.side / 2];
            vec3 beyond = vec_step(unpack(inside.position), unpack(f->normal), 2 * f->ray_offset);
            in->outside[count++] = receiver_at(pack(beyond), f->normal, (uint)i);
        }
    }
    return count;
}

static lambert_status look_around(inquest *in) {
    TRY(sensors_place(in->job, in->world, in->sensors, in->count, 0, in->footings));
    for (size_t i = 0; i < in->count * LOOKS; i++)
        in->rays[i] = (ray){in->footings[i / LOOKS].point.position,
                            pack(look_direction(in->world->scene->up, (int)(i % LOOKS)))};
    return query_rays(in->job, in->world->geometry, in->world->transport, in->rays,
                      in->count * LOOKS, in->landings);
}

static lambert_status judge(inquest *in) {
    TRY(look_around(in));
    gather_request request = {step_outside(in), in->outside, in->plan, .batches = 1};
    TRY(gather_estimates(in->job, in->world, &request, in->light));
    for (size_t suspect = 0, first = 0; suspect < in->count; first = in->ends[suspect++]) {
        size_t points = in->ends[suspect] - first;
        double lux = 0;
        for (size_t i = 0; i < points; i++)
            lux += luminance(unpack(in->light[first + i].lux)) / (double)points;
        lambert_reading *reading = in->suspects[suspect];
        reading->buried = points > 0 && reading->lux <= stray_share(in, suspect) * lux;
    }
    in->count = 0;
    return LAMBERT_OK;
}

static void summon(inquest *in, lambert_reading *reading) {
    const double *p = reading->position, *n = reading->normal;
    in->sensors[in->count] =
        (scene_sensor){.position = {p[0], p[1], p[2]}, .normal = {n[0], n[1], n[2]}};
    in->suspects[in->count++] = reading;
}

static lambert_status hold(inquest *in, lambert_reading *readings, size_t count, arena *scratch,
                           lambert_error *error) {
    size_t suspects = min_size(count, SUSPECTS_AT_ONCE), looks = suspects * LOOKS;
    TRY(ALLOCATE(scratch, in->sensors, suspects, error));
    TRY(ALLOCATE(scratch, in->footings, suspects, error));
    TRY(ALLOCATE(scratch, in->rays, looks, error));
    TRY(ALLOCATE(scratch, in->landings, looks, error));
    TRY(ALLOCATE(scratch, in->outside, looks, error));
    TRY(ALLOCATE(scratch, in->light, looks, error));
    for (size_t i = 0; i < count; i++) {
        if (readings[i].buried)
            summon(in, &readings[i]);
        if (in->count == SUSPECTS_AT_ONCE)
            TRY(judge(in));
    }
    return in->count > 0 ? judge(in) : LAMBERT_OK;
}

lambert_status confirm_buried(job *j, const world *w, gather_plan plan, lambert_reading *readings,
                              size_t count) {
    /* Many points share the work, and a rough figure will do. */
    plan.rays = (uint)min_size(plan.rays, 8);
    plan.sampled = (uint)min_size(plan.sampled, 4);
    plan.enumerated = (uint)min_size(plan.enumerated, 1);
    inquest in = {j, w, .plan = plan};
    return hold(&in, readings, count, &j->scratch.host, j->error);
}
