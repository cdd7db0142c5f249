/* Heat flows by random walks, as in Howell's Monte Carlo method. A walk leaves a surface of known
 * temperature and ends where another absorbs it. An insulated surface re-emits diffusely all that
 * it absorbs, so to a walk it is a perfect reflector. There are no shields and no given
 * fluxes, and faces must not coincide where they are in view. */
#include "tests/reference/estimate.h"
#include "tests/reference/lights.h"
#include "tests/reference/tasks.h"

static const double STEFAN_BOLTZMANN = 5.670374419e-8; /* W/m2K4 */

enum { FIRST_WALKS = 4096, MAX_STEPS = 1 << 20 };

typedef struct heat_job {
    world geometry;
    size_t material;
    double *cumulative_m2; /* the material's area, summed up to and with each triangle */
    estimate flux;         /* W/m2 */
} heat_job;

static double black_flux(double kelvin) {
    return STEFAN_BOLTZMANN * kelvin * kelvin * kelvin * kelvin;
}

/* The temperature at which a walk ends. One that rounding has let out of a closed scene, or into a
 * closed solid, counts as `own_k` and so carries no heat. */
static double walk_from(const world *w, receiver at, double own_k, sampler *rng) {
    for (int step = 0; step < MAX_STEPS; step++) {
        vec3 direction = sample_cosine(at.normal, 1, sampler_next(rng));
        oracle_hit hit;
        if (!oracle_closest(&w->rays, (oracle_ray){at.origin, direction, HUGE_VAL}, &hit))
            return w->scene->surroundings_k >= 0 ? w->scene->surroundings_k : own_k;
        const triangle_attributes *surface = &w->attributes[hit.triangle];
        const scene_thermal *thermal = &surface->material->thermal;
        bool is_front = vec_dot(direction, surface->normal) < 0;
        if (is_front && thermal->temperature_k >= 0 && sampler_next(rng).u < thermal->emissivity)
            return thermal->temperature_k;
        at.normal = vec_scale(surface->normal, is_front ? 1 : -1);
        at.origin =
            vec_madd(world_point(w, hit.triangle, hit.u, hit.v), at.normal, surface->ray_offset_m);
    }
    return own_k;
}

static receiver sample_material(const heat_job *job, sampler *rng) {
    const world *w = &job->geometry;
    size_t low = 0, high = w->scene->triangle_count - 1;
    double area_m2 = sampler_next(rng).u * job->cumulative_m2[high];
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (job->cumulative_m2[middle] > area_m2)
            high = middle;
        else
            low = middle + 1;
    }
    vec3 point = sample_triangle(w, (uint32_t)low, sampler_next(rng));
    const triangle_attributes *surface = &w->attributes[low];
    return (receiver){vec_madd(point, surface->normal, surface->ray_offset_m), surface->normal};
}

static void trace_walks(void *user, size_t batch) {
    heat_job *job = user;
    const world *w = &job->geometry;
    const scene_thermal *own = &w->scene->materials[job->material].thermal;
    double sum = 0;
    for (uint32_t i = job->flux.samples; i < job->flux.wanted; i++) {
        sampler rng =
            sampler_start(w->scene->solver.seed, job->material * REFERENCE_BATCHES + batch, i);
        double end_k = walk_from(w, sample_material(job, &rng), own->temperature_k, &rng);
        sum += own->emissivity * (black_flux(own->temperature_k) - black_flux(end_k));
    }
    job->flux.sums[batch] += sum;
}

static reference_flow trace_material(heat_job *job, const reference_goal *goal) {
    const lambert_scene *scene = job->geometry.scene;
    clock_t start = clock();
    double area_m2 = 0;
    for (size_t i = 0; i < scene->triangle_count; i++) {
        if (scene->triangles[i].material == job->material)
            area_m2 += job->geometry.attributes[i].area_m2;
        job->cumulative_m2[i] = area_m2;
    }
    estimate *flux = &job->flux;
    *flux = (estimate){.wanted = area_m2 > 0 ? FIRST_WALKS : 0};
    double excess;
    do {
        tasks_run(trace_walks, job, REFERENCE_BATCHES);
        flux->samples = flux->wanted;
        excess = estimate_error(flux) / (goal->relative_error * fabs(estimate_mean(flux)));
    } while (estimate_extend(flux, excess, allowed_growth(goal, start)));
    return (reference_flow){area_m2 * estimate_mean(flux), area_m2 * estimate_error(flux)};
}

static lambert_status trace_materials(const lambert_scene *scene, reference_goal goal,
                                      heat_job *job, reference_flow *flows, lambert_error *error) {
    int known_count = 0;
    for (size_t i = 0; i < scene->material_count; i++) {
        if (scene->materials[i].thermal.heat_flux != 0)
            return FAIL(error, LAMBERT_BAD_INPUT, "random walks cannot take a heat_flux");
        known_count += scene->materials[i].thermal.temperature_k >= 0;
    }
    TRY(world_build(scene, &job->geometry, error));
    TRY(ALLOCATE(&job->geometry.memory, job->cumulative_m2, scene->triangle_count, error));
    goal.processor_seconds /= greater(known_count, 1);
    for (job->material = 0; job->material < scene->material_count; job->material++) {
        bool is_known = scene->materials[job->material].thermal.temperature_k >= 0;
        flows[job->material] = is_known ? trace_material(job, &goal) : (reference_flow){0};
    }
    return LAMBERT_OK;
}

lambert_status reference_heat(const lambert_scene *scene, const reference_goal *goal,
                              reference_flow *flows, lambert_error *error) {
    heat_job job = {0};
    lambert_status status = trace_materials(scene, *goal, &job, flows, error);
    world_release(&job.geometry);
    return status;
}
