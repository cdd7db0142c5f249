#include "bake/atlas/sides.h"

#include "bake/light/light.h"
#include "sim/receivers/gather.h"

/* Each face is looked at in one place, and these further ones are shared out by area. */
enum { SHARED_PLACES = 1 << 16, MOST_PLACES = 1024, GLANCE_BATCHES = 2 };

enum { MOST_LAYERS = 4 };
#define LAYER_LIFTS 2
#define DARK_DENSITY 0.125

/* Islands are counted here as if each had a back: 2 * island, + 1 for that. */
typedef struct verdict {
    bool shown, lit;
    uint layer;
    double ray_offset_m;
} verdict;

typedef struct inspection {
    sheet *sheet;
    const lambert_solution *solution;
    workspace *scratch;
    size_t count;          /* of places */
    surface_point *points; /* two a place: on the front, and on the back */
    stacking *stackings;   /* by point */
    uint *island_of;       /* by facet */
    verdict *verdicts;
    lambert_error *error;
} inspection;

static lambert_status add_places(inspection *n, const face *f, uint index, size_t count) {
    const mesh *m = &n->solution->mesh;
    TRY(RESERVE(&n->scratch->host, n->points, 2 * (n->count + count), n->error));
    for (size_t i = 0; i < count; i++, n->count++) {
        point2 even = even_point(i, count);
        double far = sqrt(even.x);
        vec3 share = {1 - far, far * even.y, far * (1 - even.y)};
        vec3 point = mesh_point(m, blend_vertices(n->sheet, f, n->sheet->scene->positions, share));
        for (uint back = 0; back < 2; back++) {
            double ray_offset =
                back ? -m->attributes[index].ray_offset : m->attributes[index].ray_offset;
            n->points[2 * n->count + back] = (surface_point){
                pack(vec_step(point, unpack(m->attributes[index].normal), ray_offset)),
                2 * index + back};
        }
    }
    return LAMBERT_OK;
}

/* A face that the mesh left out as a double gets no place, and so no back. */
static lambert_status choose_places(inspection *n) {
    const sheet *s = n->sheet;
    uint *attributes;
    double area_m2 = 0;
    TRY(find_facets(n->solution, &attributes, &n->scratch->host, n->error));
    TRY(ALLOCATE(&n->scratch->host, n->island_of, n->solution->mesh.count, n->error));
    for (const face *f = s->faces; f < s->faces + s->face_count; f++)
        area_m2 += face_area(s, f);
    for (const face *f = s->faces; f < s->faces + s->face_count; f++) {
        if (attributes[f->triangle] == NONE)
            continue;
        n->island_of[attributes[f->triangle]] = f->island;
        double more = lesser(SHARED_PLACES * face_area(s, f) / area_m2, MOST_PLACES);
        TRY(add_places(n, f, attributes[f->triangle], 1 + (size_t)more));
    }
    return LAMBERT_OK;
}

static verdict *verdict_on(const inspection *n, uint side) {
    return &n->verdicts[2 * n->island_of[side / 2] + (side & 1)];
}

static lambert_status find_stackings(inspection *n) {
    device_buffer *points, *stackings;
    device_launch launch = {.kernel = "survey_stacks", .items = 2 * n->count, .rays_per_item = 4};
    TRY(BUFFER_CREATE(&n->scratch->device, &points, surface_point, launch.items, n->points,
                      n->error));
    TRY(BUFFER_CREATE(&n->scratch->device, &stackings, stacking, launch.items, NULL, n->error));
    launch_geometry(&launch, n->solution);
    LAUNCH_ARGS(&launch, points, VALUE(uint, (uint)launch.items), stackings);
    TRY(device_run(n->solution->device, &launch, n->error));
    TRY(ALLOCATE(&n->scratch->host, n->stackings, launch.items, n->error));
    return buffer_read(stackings, 0, launch.items, n->stackings, n->error);
}

/* A dark back that sees mostly other backs is the inside of a solid. */
static lambert_status judge_backs(const inspection *n, double dark_lux) {
    receiver *receivers;
    uint *seeds;
    estimate *found;
    TRY(ALLOCATE(&n->scratch->host, receivers, n->count, n->error));
    TRY(ALLOCATE(&n->scratch->host, seeds, n->count, n->error));
    TRY(ALLOCATE(&n->scratch->host, found, n->count, n->error));
    for (uint i = 0; i < n->count; i++) {
        surface_point at = n->points[2 * i + 1];
        xyz normal = pack(mesh_side_normal(&n->solution->mesh, at.side));
        receivers[i] = (receiver){at.position, normal, normal};
        seeds[i] = i;
    }
    probe_job job = {n->count, receivers, seeds, plan_glance(n->solution),
                     .batches = GLANCE_BATCHES};
    TRY(probes_gather(n->solution, &job, found, n->error));
    for (size_t i = 0; i < n->count; i++) {
        if (n->stackings[2 * i + 1].beaten)
            continue;
        verdict *v = verdict_on(n, n->points[2 * i + 1].side);
        v->lit |= vec_largest(unpack(found[i].lux)) > dark_lux;
        v->shown |= v->lit || found[i].back_share == 0;
    }
    return LAMBERT_OK;
}

static void stack_layers(const inspection *n) {
    for (size_t i = 0; i < n->sheet->island_count; i++) {
        n->verdicts[2 * i].shown = true;
        n->verdicts[2 * i + 1].layer = 1;
    }
    for (int round = 0; round < MOST_LAYERS; round++)
        for (size_t i = 0; i < 2 * n->count; i++) {
            uint side = n->points[i].side, under = n->stackings[i].under;
            verdict *own = verdict_on(n, side), *other = under == NONE ? own : verdict_on(n, under);
            own->ray_offset_m =
                greater(own->ray_offset_m, n->solution->mesh.attributes[side / 2].ray_offset);
            if (other != own && other->shown && other->layer < MOST_LAYERS)
                own->layer = (uint)max_size(own->layer, other->layer + 1);
        }
}

static double raise_of(const verdict *v) {
    return LAYER_LIFTS * v->layer * v->ray_offset_m;
}

static lambert_status add_backs(const inspection *n) {
    sheet *s = n->sheet;
    TRY(RESERVE(s->memory, s->faces, 2 * s->face_count, n->error));
    TRY(RESERVE(s->memory, s->islands, 2 * s->island_count, n->error));
    for (size_t i = 0, fronts = s->island_count; i < fronts; i++) {
        island *front = &s->islands[i];
        const verdict *back = &n->verdicts[2 * i + 1];
        front->raise_m = raise_of(&n->verdicts[2 * i]);
        if (!back->shown)
            continue;
        s->islands[s->island_count] =
            (island){s->face_count, front->count, vec_scale(front->normal, -1),
                     back->lit ? 1 : DARK_DENSITY, raise_of(back)};
        for (const face *f = &s->faces[front->first]; f < &s->faces[front->first + front->count];
             f++)
            s->faces[s->face_count++] = (face){f->triangle, (uint32_t)s->island_count, true,
                                               .share = {f->share[0], f->share[2], f->share[1]}};
        s->island_count++;
    }
    return LAMBERT_OK;
}

static lambert_status inspect(inspection *n, double dark_lux) {
    TRY(ALLOCATE(&n->scratch->host, n->verdicts, 2 * n->sheet->island_count, n->error));
    TRY(choose_places(n));
    TRY(find_stackings(n));
    TRY(judge_backs(n, dark_lux));
    stack_layers(n);
    return add_backs(n);
}

lambert_status sides_add(sheet *s, lambert_solution *solution, double dark_lux,
                         lambert_error *error) {
    stage step = stage_begin(solution, "atlas");
    inspection n = {.sheet = s, .solution = solution, .scratch = &step.scratch, .error = error};
    return stage_end(&step, inspect(&n, dark_lux), error);
}
