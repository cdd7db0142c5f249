#include "annual/blinds.h"

#include "annual/metrics.h"
#include "base/sampling.h"
#include "base/sort.h"
#include "base/threads.h"
#include "scene/blinds.h"

/* The fraction of a grid that may stay sunlit. */
#define MAX_SUNLIT 0.02

/* As many as a set of colours has bits. */
enum { MAX_GRID_GROUPS = 64 };

/* The groups through which a grid gets light. */
typedef struct group_list {
    size_t count;
    size_t groups[MAX_GRID_GROUPS];
} group_list;

typedef struct operation {
    const lambert_scene *scene;
    const year_skies *skies;
    const daylight_coefficients *open;
    hour_batch batch;
    group_list *lists; /* by grid */
    bool *is_closed;   /* by group and lit step */
    uint64_t *colors;  /* by group: one bit, or 0 if it never closes */

    /* For one grid */
    size_t *crossed; /* by sensor of the batch and lit step: the group that its sun passes */
    double *sunlit;  /* by lit step: the weights behind each listed group, and then behind none */
} operation;

/* A group's place in the list, to which it is added if need be; MAX_GRID_GROUPS if that is full. */
static size_t list_group(group_list *list, size_t group) {
    size_t place = 0;
    while (place < list->count && list->groups[place] != group)
        place++;
    if (place == list->count && place < MAX_GRID_GROUPS)
        list->groups[list->count++] = group;
    return place;
}

/* ---- The 2 % rule ---- */

static double weight_of(const operation *o, size_t sensor) {
    return weight_in_grid(&o->scene->sensors[sensor], o->open->sensors[sensor].is_buried);
}

static vec3 position_of(const operation *o, size_t sensor) {
    return vec_add(unpack(o->open->sensors[sensor].point.position),
                   o->open->simulation.geometry.mesh.centre);
}

static double *sunlit_in(const operation *o, size_t step) {
    return o->sunlit + step * (MAX_GRID_GROUPS + 1);
}

static lambert_status add_sunlit(const job *j, operation *o, size_t grid_index,
                                 sensor_range sensors) {
    size_t steps = o->skies->count;
    TRY(batch_trace_suns(j, o->open, sensors, &o->batch));
    IN_PARALLEL(sensors.count * steps)
    for (size_t i = 0; i < sensors.count * steps; i++)
        if (is_sunlit(&o->batch, i / steps, i % steps))
            o->crossed[i] =
                first_blinds_crossed(o->scene, position_of(o, sensors.first + i / steps),
                                     unpack(o->skies->suns[i % steps]), HUGE_VAL);
    for (size_t i = 0; i < sensors.count * steps; i++) {
        if (!is_sunlit(&o->batch, i / steps, i % steps))
            continue;
        size_t place = o->crossed[i] == NO_BLINDS
                           ? MAX_GRID_GROUPS
                           : list_group(&o->lists[grid_index], o->crossed[i]);
        if (place == MAX_GRID_GROUPS && o->crossed[i] != NO_BLINDS)
            return FAIL(j->error, LAMBERT_BAD_INPUT,
                        "%s: the sun reaches sensors \"%.100s\" through more than %d groups of "
                        "blinds; join those of one facade",
                        o->scene->path, o->scene->grids[grid_index].name, MAX_GRID_GROUPS);
        sunlit_in(o, i % steps)[place] += weight_of(o, sensors.first + i / steps);
    }
    return LAMBERT_OK;
}

/* The group that lets in most sun closes first. */
static void close_groups(const operation *o, const group_list *list, size_t step, double allowed) {
    double *sunlit = sunlit_in(o, step);
    for (;;) {
        double sum = sunlit[MAX_GRID_GROUPS];
        size_t worst = 0;
        for (size_t i = 0; i < list->count; i++) {
            sum += sunlit[i];
            worst = sunlit[i] > sunlit[worst] ? i : worst;
        }
        if (sum <= allowed || sunlit[worst] == 0)
            return;
        o->is_closed[list->groups[worst] * o->skies->count + step] = true;
        sunlit[worst] = 0;
    }
}

static lambert_status operate_for_grid(const job *j, operation *o, size_t grid_index) {
    const scene_grid *own = &o->scene->grids[grid_index];
    size_t end = own->first + own->count;
    double weight = 0;
    memset(o->sunlit, 0, o->skies->count * sizeof(double[MAX_GRID_GROUPS + 1]));
    for (size_t i = own->first; i < end; i++)
        weight += weight_of(o, i);
    for (size_t first = own->first; first < end; first += o->batch.capacity)
        TRY(add_sunlit(j, o, grid_index,
                       (sensor_range){first, min_size(o->batch.capacity, end - first)}));
    for (size_t step = 0; step < o->skies->count; step++)
        close_groups(o, &o->lists[grid_index], step, MAX_SUNLIT * weight * (1 + 1e-9));
    return LAMBERT_OK;
}

/* ---- Colouring ---- */

enum { WALKS = 1024, WALK_LEGS = 3 };

/* Lists the groups that give a grid only diffuse light, by random walks from its sensors. */
static void list_diffuse_groups(const operation *o, size_t grid_index) {
    const scene_grid *own = &o->scene->grids[grid_index];
    uint64_t random = (uint64_t)grid_index << 32;
    for (size_t i = 0; i < WALKS && own->count > 0; i++) {
        size_t sensor = own->first + i * own->count / WALKS, group = NO_BLINDS;
        opaque_hit at = {position_of(o, sensor), o->scene->sensors[sensor].normal, 0};
        for (int leg = 0; leg < WALK_LEGS && group == NO_BLINDS && isfinite(at.distance_m); leg++) {
            vec3 from = at.position, direction = draw_cosine(at.normal, &random);
            at = nearest_opaque_hit(o->scene, from, direction);
            group = first_blinds_crossed(o->scene, from, direction, at.distance_m);
        }
        if (group != NO_BLINDS)
            list_group(&o->lists[grid_index], group);
    }
}

static size_t closed_steps(const operation *o, size_t group, size_t end) {
    size_t count = 0;
    for (size_t step = 0; step < end; step++)
        count += o->is_closed[group * o->skies->count + step];
    return count;
}

/* The colours of a list's groups, if it has `group`. */
static uint64_t colors_beside(const operation *o, const group_list *list, size_t group) {
    uint64_t colors = 0;
    bool has_group = false;
    for (size_t i = 0; i < list->count; i++) {
        colors |= o->colors[list->groups[i]];
        has_group |= list->groups[i] == group;
    }
    return has_group ? colors : 0;
}

/* Greedy graph colouring: groups that light one grid differ. Past 64 colours they close together.
 */
static void color_groups(const operation *o) {
    for (size_t group = 0; group < o->scene->blinds_count; group++) {
        uint64_t taken = 0;
        if (closed_steps(o, group, o->skies->count) == 0)
            continue;
        for (size_t grid_index = 0; grid_index < o->scene->grid_count; grid_index++)
            taken |= colors_beside(o, &o->lists[grid_index], group);
        o->colors[group] = ~taken ? ~taken & (taken + 1) : 1;
    }
}

/* ---- States ---- */

static uint64_t closed_colors(const operation *o, size_t grid_index, size_t step) {
    const group_list *list = &o->lists[grid_index];
    uint64_t colors = 0;
    for (const size_t *group = list->groups; group < list->groups + list->count; group++)
        colors |= o->is_closed[*group * o->skies->count + step] ? o->colors[*group] : 0;
    return colors;
}

/* Chooses the sets of colours that close most often, after the empty one. If some are left out, the
 * last is their union. */
static lambert_status choose_states(job *j, const operation *o, uint64_t *states, size_t *count) {
    keyed *sets = NULL, *ranked = NULL;
    size_t set_count = 0, distinct = 0;
    for (size_t i = 0; i < o->scene->grid_count * o->skies->count; i++) {
        uint64_t colors = closed_colors(o, i / o->skies->count, i % o->skies->count);
        if (colors)
            TRY(APPEND(&j->scratch.host, sets, set_count, j->error, (keyed){.key = colors}));
    }
    TRY(sort_keyed(sets, set_count, j->error));
    for (size_t first = 0, end = 0; first < set_count; first = end) {
        while (end < set_count && sets[end].key == sets[first].key)
            end++;
        TRY(APPEND(&j->scratch.host, ranked, distinct, j->error,
                   (keyed){set_count - (end - first), (uint32_t)first}));
    }
    TRY(sort_keyed(ranked, distinct, j->error));
    *count = min_size(distinct + 1, MAX_BLIND_STATES);
    for (size_t i = 0; i < distinct; i++)
        states[min_size(i + 1, MAX_BLIND_STATES - 1)] |= sets[ranked[i].value].key;
    return LAMBERT_OK;
}

/* A state that closes those colours, and of which no other that does is a part. */
static uint8_t state_for(uint64_t colors, const uint64_t *states, size_t count) {
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (!(colors & ~states[i]) && (best == count || !(states[i] & ~states[best])))
            best = i;
    return (uint8_t)best;
}

static lambert_status write_schedule(job *j, const operation *o, arena *memory, blind_schedule *s) {
    size_t groups = o->scene->blinds_count, steps = o->skies->count;
    uint64_t states[MAX_BLIND_STATES] = {0};
    TRY(choose_states(j, o, states, &s->state_count));
    TRY(ALLOCATE(memory, s->closed_hours, groups, j->error));
    for (size_t i = 0; i < groups; i++)
        s->closed_hours[i] =
            (double)closed_steps(o, i, o->skies->occupied) * o->skies->weather->step_hours;
    if (s->state_count == 1)
        return LAMBERT_OK;
    for (size_t state = 0; state < s->state_count; state++) {
        TRY(ALLOCATE(memory, s->closed[state], groups, j->error));
        for (size_t i = 0; i < groups; i++)
            s->closed[state][i] = states[state] & o->colors[i];
    }
    TRY(ALLOCATE(memory, s->states, o->scene->grid_count * steps, j->error));
    for (size_t i = 0; i < o->scene->grid_count * steps; i++)
        s->states[i] = state_for(closed_colors(o, i / steps, i % steps), states, s->state_count);
    return LAMBERT_OK;
}

lambert_status blinds_operate(job *j, const year_skies *skies, const daylight_coefficients *open,
                              arena *memory, blind_schedule *schedule) {
    const lambert_scene *scene = open->simulation.scene;
    arena *scratch = &j->scratch.host;
    operation o = {scene, skies, .open = open};
    TRY(batch_create(j, skies, scene->sensor_count, &o.batch));
    TRY(ALLOCATE(scratch, o.lists, scene->grid_count, j->error));
    TRY(ALLOCATE(scratch, o.is_closed, scene->blinds_count * skies->count, j->error));
    TRY(ALLOCATE(scratch, o.colors, scene->blinds_count, j->error));
    TRY(ALLOCATE_UNSET(scratch, o.crossed, o.batch.capacity * skies->count, j->error));
    TRY(ALLOCATE_UNSET(scratch, o.sunlit, skies->count * (MAX_GRID_GROUPS + 1), j->error));
    for (size_t grid_index = 0; grid_index < scene->grid_count; grid_index++) {
        job_progress(j, (double)grid_index / (double)scene->grid_count);
        TRY(operate_for_grid(j, &o, grid_index));
    }
    IN_PARALLEL(scene->grid_count * WALKS * WALK_LEGS * 16)
    for (size_t grid_index = 0; grid_index < scene->grid_count; grid_index++)
        list_diffuse_groups(&o, grid_index);
    color_groups(&o);
    return write_schedule(j, &o, memory, schedule);
}
