#include "sim/receivers/residuals.h"

#include "base/sampling.h"
#include "base/sort.h"

enum { STEP_RAYS = 16, STEP_LIGHT_SAMPLES = 4, MAX_STEPS = 10 };

/* Russian roulette keeps a walk at this fraction of its check point's light, or more. */
#define MIN_WALK_WEIGHT 0.25

typedef struct walk {
    uint index;    /* those of a check point follow each other */
    ray_result at; /* the present vertex */
    vec3 weight;   /* lx at the check point for each lx at that vertex */
    vec3 read;     /* lx that the last step read for that vertex */
} walk;

/* What one step adds to the error at its check point, in lx. */
typedef struct step_error {
    double lux;
    double photon_lux; /* a standard error: the step reads the same photons as the patch did */
} step_error;

/* The walks of one round. The arrays but `residuals` hold those that go on. */
typedef struct walk_set {
    uint each, count;
    walk *walks;
    receiver *points;
    estimate *gathered;
    pilot_sample *drawn;
    double *residuals; /* by index, lx */
    size_t step_count;
    step_error *steps; /* of all walks */
    keyed *order;      /* of those: the key is the check point and the patch */
} walk_set;

static lambert_status start_walks(job *j, const residual_walks *v, uint each, walk_set *set) {
    *set = (walk_set){each, .count = each * v->point_count};
    TRY(ALLOCATE_UNSET(&j->scratch.host, set->walks, set->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, set->points, set->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, set->gathered, set->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, set->drawn, set->count, j->error));
    TRY(ALLOCATE(&j->scratch.host, set->residuals, set->count, j->error));
    for (uint i = 0; i < set->count; i++) {
        set->walks[i] = (walk){i, .weight = {1, 1, 1}};
        set->points[i] = v->points[i / each];
        set->points[i].first_batch = v->walks_each + i % each;
    }
    return LAMBERT_OK;
}

/* The first step is the receivers' own gather. Later ones may read near patches, which the next
 * step then checks. */
static lambert_status gather_step(const job *j, const residual_walks *v, uint step,
                                  const walk_set *set) {
    const world *w = v->world;
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, STEP_RAYS, STREAM_VERIFICATION);
    plan.seed = v->seed;
    plan.flags |= GATHER_MULTIPLE_BOUNCES; /* even if the scene limits them */
    plan.enumerated = has_enumerated_lights(w->lights);
    plan.sampled = has_sampled_lights(w->lights) ? STEP_LIGHT_SAMPLES : 0;
    plan.flags |= step > 0 ? GATHER_UNFILTERED : 0;
    plan.near = step > 0 ? (near_field){0} : v->near;
    return gather_pilots(j, w, plan, set->points, set->count, set->gathered, set->drawn);
}

static void add_point_light(residual_walks *v, const walk_set *set) {
    size_t count = v->point_count;
    for (uint i = 0; i < set->count; i++)
        v->tallies[i / set->each].lux += luminance(unpack(set->gathered[i].lux));
    v->walks_each += set->each;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += v->tallies[i].lux / v->walks_each;
    v->dark_lux = greater(DARKNESS_FRACTION * sum / (double)count, 1e-30);
}

/* Moves each walk to where its ray read a patch. Returns the sum of the walks' weights there, each
 * as a fraction of its check point's light. */
static double advance_walks(residual_walks *v, uint step, walk_set *set) {
    const world *w = v->world;
    double total = 0;
    uint kept = 0;
    for (uint i = 0; i < set->count; i++) {
        const pilot_sample *drawn = &set->drawn[i];
        if (!(drawn->contrast > 0) || drawn->end.patch == NONE)
            continue;
        walk next = {set->walks[i].index, drawn->end,
                     vec_mul(set->walks[i].weight, unpack(drawn->weight)),
                     rgb_of(v->illuminance[drawn->end.patch])};
        double weight =
            luminance(vec_mul(next.weight, next.read)) / point_lux(v, next.index / set->each);
        total += weight;
        if (step == 0)
            v->tallies[next.index / set->each].first_weight += weight;
        if (w->transport->host_patches[drawn->end.patch].is_fine)
            v->tallies[next.index / set->each].fine_weight += weight;
        double survival = lesser(weight / MIN_WALK_WEIGHT, 1);
        if (!(next_random(&v->random) < survival))
            continue;
        next.weight = vec_scale(next.weight, 1 / survival);
        set->walks[kept] = next;
        set->points[kept++] =
            receiver_on(&w->geometry->mesh, drawn->end.point, (uint)hash_bits(v->random));
    }
    set->count = kept;
    return total;
}

static double photon_noise(const residual_walks *v, uint row) {
    return v->caustics
               ? sqrt((double)v->caustics[row].w / v->world->transport->host_patches[row].area)
               : 0;
}

static lambert_status add_residuals(job *j, residual_walks *v, walk_set *set) {
    TRY(RESERVE(&j->scratch.host, v->steps.samples, v->steps.count + set->count, j->error));
    TRY(RESERVE(&j->scratch.host, set->steps, set->step_count + set->count, j->error));
    TRY(RESERVE(&j->scratch.host, set->order, set->step_count + set->count, j->error));
    for (uint i = 0; i < set->count; i++) {
        const walk *own = &set->walks[i];
        float lux = (float)luminance(
            vec_mul(own->weight, vec_sub(unpack(set->gathered[i].lux), own->read)));
        set->residuals[own->index] += lux;
        v->steps.samples[v->steps.count++] = (importance_sample){
            own->at.point, fabsf(lux) / (float)point_lux(v, own->index / set->each)};
        set->order[set->step_count] = (keyed){
            (uint64_t)(own->index / set->each) << 32 | own->at.patch, (uint)set->step_count};
        set->steps[set->step_count++] =
            (step_error){lux, luminance(own->weight) * photon_noise(v, own->at.patch)};
    }
    return LAMBERT_OK;
}

/* The patches' errors are mostly independent, so their variance at a point is the sum of their
 * squares. Two walks' residuals on one patch multiply to an estimate of its square, free of the
 * walks' own noise. Far fewer walks give that variance than the error itself. */
static lambert_status add_products(const job *j, residual_walks *v, const walk_set *set,
                                   double series) {
    TRY(sort_keyed(set->order, set->step_count, j->error));
    step_error earlier = {0};
    for (const keyed *step = set->order; step < set->order + set->step_count; step++) {
        step_error own = set->steps[step->value];
        earlier = step > set->order && step->key == step[-1].key ? earlier : (step_error){0};
        double product =
            series * series * (earlier.lux * own.lux + earlier.photon_lux * own.photon_lux);
        v->tallies[step->key >> 32].products += product;
        v->tallies[step->key >> 32].product_squares += product * product;
        earlier = (step_error){earlier.lux + own.lux, earlier.photon_lux + own.photon_lux};
    }
    v->pairs += set->each * (set->each - 1.0) / 2;
    return LAMBERT_OK;
}

/* The weight that is left after the last step would meet the like of those steps again, which
 * makes a geometric series. */
lambert_status run_walks(job *j, residual_walks *v, uint each) {
    walk_set set;
    TRY(start_walks(j, v, each, &set));
    uint started = set.count;
    TRY(gather_step(j, v, 0, &set));
    add_point_light(v, &set);
    double first_weight = advance_walks(v, 0, &set), weight_left = first_weight;
    for (uint step = 1; step <= MAX_STEPS && set.count > 0; step++) {
        TRY(gather_step(j, v, step, &set));
        TRY(add_residuals(j, v, &set));
        weight_left = advance_walks(v, step, &set);
    }
    double series = set.count > 0 ? 1 / greater(1 - weight_left / first_weight, 0.01) : 1;
    for (uint i = 0; i < started; i++) {
        double residual = series * set.residuals[i];
        v->tallies[i / each].residuals += residual;
        v->tallies[i / each].squares += residual * residual;
    }
    return add_products(j, v, &set, series);
}
