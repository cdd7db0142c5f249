/* The choice of lamps to enumerate, among too many. Pictures give enumerated lamps sharp shadows at
 * every pixel, and interpolate the light of the others. So the lamps are chosen that supply the
 * largest fractions of the direct light in view. Walls count only as the borders of spaces. */
#include "sim/lights/tree.h"

#include "scene/preset.h"

enum { MOST_POINTS = 64 };

/* A lamp is worth its shadow rays if the root mean square of its fraction is this many times the
 * error that a picture may have. */
#define MIN_FRACTION_TO_PROMISE 2

static double unshadowed_lux(const light_bounds *own, oriented_point at) {
    vec3 offset = vec_sub(unpack(at.position), box_centre(own->box));
    double distance = vec_length(offset) + 1e-9, off_axis = vec_dot(offset, own->axis) / distance;
    double cosine = greater(-vec_dot(offset, unpack(at.normal)) / distance, 0);
    size_t step = (size_t)clamp((1 - off_axis) * PROFILE_STEPS, 0, PROFILE_STEPS - 1);
    return own->intensity * own->profile[step] * cosine / (distance * distance);
}

static void add_squared_fractions(const light_bounds *lamps, size_t count, oriented_point at,
                                  uint space, double *squares) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += lamps[i].space == space ? unshadowed_lux(&lamps[i], at) : 0;
    for (size_t i = 0; i < count && total > 0; i++)
        squares[i] += lamps[i].space == space ? pow(unshadowed_lux(&lamps[i], at) / total, 2) : 0;
}

lambert_status choose_enumerated_lamps(job *j, const geometry *g, const transport *t,
                                       light_bounds *lamps, size_t count) {
    const receiver *viewed = t->viewed_points;
    size_t all = t->viewed_point_count, used = min_size(all, MOST_POINTS);
    if (used == 0)
        return LAMBERT_OK;
    uint *spaces;
    double *squares;
    TRY(spaces_of_receivers(j, g, t, viewed, all, &spaces));
    TRY(ALLOCATE(&j->scratch.host, squares, count, j->error));
    for (size_t i = 0; i < used; i++)
        add_squared_fractions(lamps, count, viewed[i * all / used].point, spaces[i * all / used],
                              squares);

    double least = MIN_FRACTION_TO_PROMISE * preset_for(&t->scene->solver).picture_promise;
    for (int chosen = 0; chosen < ENUMERATED_LAMPS; chosen++) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            best = squares[i] > squares[best] ? i : best;
        if (squares[best] < least * least * (double)used)
            break;
        lamps[best].is_enumerated = true;
        squares[best] = 0;
    }
    return LAMBERT_OK;
}
