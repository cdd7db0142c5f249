/* The readings of a solution's sensors: by a final gather, or as a mix of the lights' shares. */
#include "solution/solution.h"

#include "scene/changes.h"
#include "sim/receivers/sensors.h"

#include <stdlib.h>

/* ---- Animations ---- */

/* Takes up the frames at and between the keys, unless one differs in more than brightness. */
static lambert_status take_up_keys(const lambert_scene *scene, lighting_set *set, bool *only_dims,
                                   lambert_error *error) {
    *only_dims = true;
    for (size_t i = 0; i < key_sample_count(scene) && *only_dims; i++) {
        lambert_scene *frame;
        TRY(scene_at_frame(scene, key_sample(scene, i), &frame, error));
        *only_dims = same_light_shapes(scene, frame);
        lambert_status status = *only_dims ? lightings_take_up(set, frame, error) : LAMBERT_OK;
        lambert_scene_destroy(&frame);
        TRY(status);
    }
    return LAMBERT_OK;
}

/* The matrices follow from the keys alone, and so no frame depends on those before. An animation
 * with more lightings than frames is better solved frame by frame. */
static lambert_status plan_animation(lambert_solution *s, lambert_error *error) {
    const lambert_scene *scene = s->simulation.scene;
    if (s->is_planned)
        return LAMBERT_OK;
    shares_release(&s->shares);
    TRY(take_up_keys(scene, &s->shares.lightings, &s->only_dims, error));
    long frames = scene->key_frames[scene->key_frame_count - 1] - scene->key_frames[0] + 1;
    if (!s->only_dims || !s->animation.has_changing || s->shares.lightings.count > (size_t)frames)
        shares_release(&s->shares);
    s->is_planned = true;
    return LAMBERT_OK;
}

static bool fits_frame(const lambert_solution *s, share_matrix *m) {
    return same_light_shapes(s->simulation.scene, s->frame) &&
           lightings_fit(&m->lightings, s->frame);
}

/* ---- Readings ---- */

/* Each edit that was read by a solve of its own could have paid for a column. So the columns are
 * solved once they cost no more than one solve and the edits since the last ones. */
static lambert_status choose_mix(lambert_solution *s, bool *is_mixed, lambert_error *error) {
    if (s->frame)
        TRY(plan_animation(s, error));
    *is_mixed = s->frame ? fits_frame(s, &s->shares)
                         : s->is_dimmed && shares_missing(&s->shares) <= 1 + s->unmixed_edits;
    return LAMBERT_OK;
}

static lambert_status mix(job *j, lambert_solution *s, lambert_reading *readings, double *bias) {
    const lambert_scene *scene = solution_scene(s);
    TRY(shares_solve(j, &s->simulation, scene, false, &s->shares));
    s->unmixed_edits = 0;
    return shares_mix(&s->shares, scene, NULL, readings, bias, j->error);
}

static lambert_status read_world(job *j, lambert_solution *s, lambert_reading *readings,
                                 double *bias) {
    world w;
    TRY(solution_world(j, s, &w));
    TRY(STAGE(j, "sensors",
              sensors_measure(j, &w, w.scene->sensors, w.scene->sensor_count, readings)));
    *bias = w.radiosity->verdict.sensors.bias;
    return s->frame ? LAMBERT_OK : shares_adopt(&s->shares, w.scene, readings, *bias, j->error);
}

static lambert_status measure(job *j, lambert_solution *s, lambert_reading *readings) {
    double bias;
    bool is_mixed;
    if (solution_scene(s)->sensor_count == 0)
        return LAMBERT_OK;
    TRY(choose_mix(s, &is_mixed, j->error));
    TRY((is_mixed ? mix : read_world)(j, s, readings, &bias));
    warn_of_readings(j, solution_scene(s), readings, bias);
    return LAMBERT_OK;
}

lambert_status lambert_measure(lambert_solution *solution, lambert_reading *readings,
                               lambert_error *error) {
    job j = solution_job(solution, error);
    return measure(&j, solution, readings);
}

/* ---- Each light's share ---- */

typedef struct share_table {
    arena memory;
    source_list sources;
    share_matrix of_frame;     /* for a frame that no other has columns for */
    lambert_reading *readings; /* of one source */
    double *dark_lux;          /* by source */
    lambert_shares *result;
} share_table;

/* Gives a matrix that has the present factors, and no column with more than one source. */
static lambert_status split_by_source(lambert_solution *s, share_table *t, share_matrix **m,
                                      lambert_error *error) {
    const lambert_scene *first = s->simulation.scene;
    *m = s->frame ? &s->frame_shares : &s->shares;
    lighting_set *set = &(*m)->lightings;
    if (!s->frame)
        return lightings_split_by_source(set, first, &t->sources, !s->options.lit_once, error);
    TRY(plan_animation(s, error));
    if (s->only_dims && !(*m)->columns) {
        shares_release(*m);
        TRY(take_up_keys(first, set, &s->only_dims, error));
        TRY(lightings_split_by_source(set, first, &t->sources, false, error));
    }
    if (s->only_dims && fits_frame(s, *m))
        return LAMBERT_OK;
    *m = &t->of_frame;
    return lightings_split_by_source(&t->of_frame.lightings, s->frame, &t->sources, false, error);
}

/* One block of memory, so that lambert_free releases it. */
static lambert_status create_result(share_table *t, size_t sensors, lambert_error *error) {
    size_t count = t->sources.count, text_bytes = 0;
    for (size_t i = 0; i < count; i++)
        text_bytes += strlen(t->sources.items[i].name) + 1;
    lambert_shares *r = t->result = calloc(
        1, sizeof *r + count * (sizeof *r->names + sensors * sizeof *r->shares) + text_bytes);
    if (!r)
        return OUT_OF_MEMORY(error);
    *r = (lambert_shares){count, .shares = (lambert_share *)(r + 1)};
    r->names = (const char **)(r->shares + sensors * count);
    char *text = (char *)(r->names + count);
    for (size_t i = 0; i < count; i++) {
        r->names[i] = text;
        text = stpcpy(text, t->sources.items[i].name) + 1;
    }
    return LAMBERT_OK;
}

/* Passes on the first warning, with the name of its source. */
typedef struct source_warner {
    const lambert_listener *listener;
    const char *name;
    bool has_warned;
} source_warner;

static void warn_of_source(void *user, const char *message) {
    source_warner *w = user;
    if (!w->has_warned)
        report_warning(w->listener, "%s, in the share of \"%s\"", message, w->name);
    w->has_warned = true;
}

static lambert_status fill_result(const job *j, const lambert_scene *scene, const share_matrix *m,
                                  share_table *t) {
    source_warner warner = {.listener = &j->listener};
    job naming = {.listener = {.warning = warn_of_source, .user = &warner}};
    for (size_t k = 0; k < t->sources.count; k++) {
        double bias;
        TRY(shares_mix(m, scene, &t->sources.items[k], t->readings, &bias, j->error));
        warner.name = t->sources.items[k].name;
        warn_of_readings(&naming, scene, t->readings, bias);
        t->dark_lux[k] = dark_lux_of(t->readings, scene->sensor_count);
        for (size_t i = 0; i < scene->sensor_count; i++)
            t->result->shares[i * t->sources.count + k] =
                (lambert_share){t->readings[i].lux, t->readings[i].error_percent};
    }
    return LAMBERT_OK;
}

static double error_lux(double lux, double percent, double dark_lux) {
    return percent / 100 * greater(lux, dark_lux);
}

/* Makes a sensor's shares add up to its reading, which is a second estimate of their sum. This is
 * a least-squares adjustment for shares of equal relative error: the large ones take the
 * difference. Their errors then have a part of the others' and of the reading's. */
static void adjust_to_reading(const share_table *t, const lambert_reading *reading, double dark_lux,
                              lambert_share *shares) {
    size_t count = t->sources.count;
    double sum = 0, weights = 0, adjusted = 0;
    double variance = pow(error_lux(reading->lux, reading->error_percent, dark_lux), 2);
    for (size_t k = 0; k < count; k++) {
        sum += shares[k].lux;
        variance += pow(error_lux(shares[k].lux, shares[k].error_percent, t->dark_lux[k]), 2);
    }
    for (size_t k = 0; k < count; k++)
        weights += pow(sum > 0 ? shares[k].lux : t->dark_lux[k], 2);
    for (size_t k = 0; k < count && weights > 0; k++) {
        lambert_share *own = &shares[k];
        double part = pow(sum > 0 ? own->lux : t->dark_lux[k], 2) / weights;
        double own_variance = pow(error_lux(own->lux, own->error_percent, t->dark_lux[k]), 2);
        double bound = sqrt(greater((1 - 2 * part) * own_variance + part * part * variance, 0));
        own->lux = greater(own->lux + part * (reading->lux - sum), 0);
        own->error_percent = own->lux > 0 ? 100 * bound / greater(own->lux, t->dark_lux[k]) : 0;
        adjusted += own->lux;
    }
    for (size_t k = 0; k < count && adjusted > 0; k++) /* in case one was cut off at 0 */
        shares[k].lux *= reading->lux / adjusted;
}

static lambert_status measure_by_light(job *j, lambert_solution *s, lambert_reading *readings,
                                       share_table *t) {
    const lambert_scene *scene = solution_scene(s);
    size_t count = scene->sensor_count;
    TRY(scene_list_sources(scene, &t->memory, &t->sources, j->error));
    TRY(ALLOCATE(&t->memory, t->readings, count, j->error));
    TRY(ALLOCATE(&t->memory, t->dark_lux, t->sources.count, j->error));
    TRY(create_result(t, count, j->error));
    if (count == 0)
        return LAMBERT_OK;
    share_matrix *m;
    if (!s->is_dimmed) /* first, so that a single light needs no further solve */
        TRY(measure(j, s, readings));
    TRY(split_by_source(s, t, &m, j->error));
    TRY(shares_solve(j, &s->simulation, scene, !s->frame && !s->options.lit_once, m));
    TRY(fill_result(j, scene, m, t));
    if (s->is_dimmed) /* its readings are the sum of these shares */
        return measure(j, s, readings);
    double dark_lux = dark_lux_of(readings, count);
    for (size_t i = 0; i < count; i++)
        adjust_to_reading(t, &readings[i], dark_lux, t->result->shares + i * t->sources.count);
    return LAMBERT_OK;
}

lambert_status lambert_measure_by_light(lambert_solution *solution, lambert_reading *readings,
                                        lambert_shares **shares, lambert_error *error) {
    job j = solution_job(solution, error);
    share_table t = {0};
    lambert_status status = measure_by_light(&j, solution, readings, &t);
    shares_release(&t.of_frame);
    arena_release(&t.memory);
    *shares = status == LAMBERT_OK ? t.result : NULL;
    if (status != LAMBERT_OK)
        free(t.result);
    return status;
}
