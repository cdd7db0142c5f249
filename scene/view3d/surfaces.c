/* Validates a .vs3 file's surfaces, and subtracts subsurfaces from their bases so that no two faces
 * coincide. The edges of one hole split a base into convex pieces (Sutherland-Hodgman clipping),
 * and each piece is split further by the holes that reach it. */
#include "scene/view3d/vs3.h"

#include "base/convex.h"

/* A polygon with less area than this fraction of its width squared is degenerate. */
#define MIN_RELATIVE_AREA 1e-12

void vs3_locate_error(const vs3_file *file, const vs3_surface *surface) {
    lambert_error *error = file->source->error, cause = *error;
    if (surface->name)
        error_format(error, "surface %zu (\"%.100s\"): %s", surface->number, surface->name,
                     cause.message);
    else
        error_format(error, "surface %zu: %s", surface->number, cause.message);
    error_locate(error, file->source->path, surface->line);
}

/* Some programs write a triangle as a quad that has one corner twice. */
static void drop_repeated_corner(vs3_polygon *outline) {
    vec3 *c = outline->corners;
    for (size_t i = 0; i < 4 && outline->count == 4; i++)
        if (same_vec(c[i], c[(i + 1) % 4]))
            for (outline->count--; i < 3; i++)
                c[i] = c[i + 1];
}

/* How far a point lies inside the line from corner `edge` to the next. */
static double depth_inside(const vs3_surface *surface, size_t edge, vec3 point) {
    const vec3 *c = surface->outline.corners;
    vec3 along = vec_sub(c[(edge + 1) % surface->outline.count], c[edge]);
    return vec_dot(vec_unit(vec_cross(surface->normal, along)), vec_sub(point, c[edge]));
}

static lambert_status check_shape(const vs3_file *file, vs3_surface *surface) {
    drop_repeated_corner(&surface->outline);
    const vec3 *c = surface->outline.corners;
    size_t count = surface->outline.count;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < i; k++)
            surface->width = greater(surface->width, vec_length(vec_sub(c[i], c[k])));
    vec3 area = area_vector_of(c, count);
    surface->normal = vec_unit(area);
    if (vec_length(area) <= MIN_RELATIVE_AREA * surface->width * surface->width)
        return FAIL_AT_SURFACE(file, surface,
                               "it has no area: its corners lie in a line, or its edges cross");
    /* The normal is at right angles to both diagonals, so the warp is the gap between them. */
    double warp = fabs(vec_dot(surface->normal, vec_sub(c[1], c[0])));
    if (warp > VS3_TOLERANCE * surface->width)
        return FAIL_AT_SURFACE(file, surface,
                               "the quad is warped: its corners are not in one plane, and its "
                               "diagonals miss each other by %.3g; split it into two triangles",
                               warp);
    for (size_t i = 0; i < count; i++)
        if (depth_inside(surface, i, c[(i + 2) % count]) < -VS3_TOLERANCE * surface->width)
            return FAIL_AT_SURFACE(file, surface,
                                   "the quad is not convex; give its corners in their order "
                                   "around it, or split it into two triangles");
    return LAMBERT_OK;
}

static lambert_status check_lies_in(const vs3_file *file, const vs3_surface *surface,
                                    const vs3_surface *base) {
    double tolerance = VS3_TOLERANCE * base->width;
    for (size_t i = 0; i < surface->outline.count; i++) {
        vec3 corner = surface->outline.corners[i];
        double height = fabs(vec_dot(base->normal, vec_sub(corner, base->outline.corners[0])));
        if (height > tolerance)
            return FAIL_AT_SURFACE(file, surface,
                                   "a corner lies %.3g off the plane of its base, surface %zu",
                                   height, base->number);
        for (size_t edge = 0; edge < base->outline.count; edge++)
            if (depth_inside(base, edge, corner) < -tolerance)
                return FAIL_AT_SURFACE(file, surface,
                                       "a corner lies %.3g outside its base, surface %zu",
                                       -depth_inside(base, edge, corner), base->number);
    }
    bool faces_alike = vec_dot(surface->normal, base->normal) > 0;
    if (faces_alike != (surface->kind == 's'))
        return FAIL_AT_SURFACE(file, surface,
                               "it must face %s its base, surface %zu; reverse its corners",
                               faces_alike ? "towards" : "the same way as", base->number);
    return LAMBERT_OK;
}

/* Obstructions come last in View3D's files, so only they may follow their subsurfaces. */
static lambert_status check_base(const vs3_file *file, const vs3_surface *surface) {
    bool covers = surface->kind == 'm' || surface->kind == 'n';
    if (!surface->base)
        return covers ? FAIL_AT_SURFACE(file, surface, "a mask or null surface needs a base")
                      : LAMBERT_OK;
    if (surface->kind == 'o')
        return FAIL_AT_SURFACE(file, surface, "an obstruction cannot have a base");
    if (surface->base > file->surface_count)
        return FAIL_AT_SURFACE(file, surface, "its base is surface %zu, but the last one is %zu",
                               surface->base, file->surface_count);
    const vs3_surface *base = &file->surfaces[surface->base - 1];
    if (!(base->kind == 's' && base < surface) && !(base->kind == 'o' && !covers))
        return FAIL_AT_SURFACE(file, surface, "its base, surface %zu, must be an earlier S%s",
                               base->number, covers ? " surface" : " surface or an obstruction");
    return check_lies_in(file, surface, base);
}

/* Checks a combination, and redirects a chain of them to its first surface. */
static lambert_status check_join(const vs3_file *file, vs3_surface *surface) {
    if (!surface->joins)
        return LAMBERT_OK;
    if (surface->kind != 's')
        return FAIL_AT_SURFACE(file, surface, "only an S surface can be combined with another");
    if (surface->joins >= surface->number || file->surfaces[surface->joins - 1].kind != 's')
        return FAIL_AT_SURFACE(file, surface,
                               "it is combined with surface %zu, which is not an earlier S surface",
                               surface->joins);
    size_t further = file->surfaces[surface->joins - 1].joins;
    surface->joins = further ? further : surface->joins;
    return LAMBERT_OK;
}

lambert_status vs3_check(vs3_file *file) {
    for (size_t i = 0; i < file->surface_count; i++)
        TRY(check_shape(file, &file->surfaces[i]));
    for (size_t i = 0; i < file->surface_count; i++) {
        TRY(check_base(file, &file->surfaces[i]));
        TRY(check_join(file, &file->surfaces[i]));
    }
    return LAMBERT_OK;
}

/* ---- Subtracting subsurfaces ---- */

/* A corner within this fraction of the base's width of a line lies on the line. */
#define ON_LINE 1e-9

typedef struct hole_list {
    size_t count;
    const vs3_surface **holes;
} hole_list;

typedef struct task {
    vs3_polygon piece;
    hole_list holes;
} task;

typedef struct subtraction {
    const vs3_file *file;
    vs3_surface *base;
    arena scratch;
    lambert_error *error;
    size_t task_count;
    task *tasks;
    double *heights; /* of the corners of the piece that is being clipped */
} subtraction;

/* A line in the base's plane, and the side of it that counts as inside. */
typedef struct half_plane {
    vec3 point, inward;
} half_plane;

static half_plane edge_half_plane(const subtraction *c, const vs3_surface *hole, size_t edge) {
    const vec3 *corners = hole->outline.corners;
    vec3 along = vec_sub(corners[(edge + 1) % hole->outline.count], corners[edge]);
    vec3 normal = vec_scale(c->base->normal, hole->kind == 's' ? 1 : -1);
    return (half_plane){corners[edge], vec_unit(vec_cross(normal, along))};
}

static double depth_of(const subtraction *c, half_plane line, vec3 point) {
    double depth = vec_dot(line.inward, vec_sub(point, line.point));
    return fabs(depth) > ON_LINE * c->base->width ? depth : 0;
}

static bool reaches_inside(const subtraction *c, half_plane line, vs3_polygon polygon) {
    for (size_t i = 0; i < polygon.count; i++)
        if (depth_of(c, line, polygon.corners[i]) > 0)
            return true;
    return false;
}

/* Clips a piece and its list of holes to a half-plane. The result may have no corners. */
static lambert_status clip(subtraction *c, task whole, half_plane line, task *part) {
    *part = (task){0};
    if (!reaches_inside(c, line, whole.piece))
        return LAMBERT_OK;
    size_t count = whole.piece.count;
    TRY(RESERVE(&c->scratch, c->heights, count, c->error));
    TRY(ALLOCATE(&c->scratch, part->piece.corners, 2 * count, c->error));
    for (size_t i = 0; i < count; i++)
        c->heights[i] = -depth_of(c, line, whole.piece.corners[i]);
    part->piece.count =
        clip_by_heights(whole.piece.corners, c->heights, count, part->piece.corners);
    TRY(ALLOCATE(&c->scratch, part->holes.holes, whole.holes.count, c->error));
    for (size_t i = 0; i < whole.holes.count; i++)
        if (reaches_inside(c, line, whole.holes.holes[i]->outline))
            part->holes.holes[part->holes.count++] = whole.holes.holes[i];
    return LAMBERT_OK;
}

static lambert_status add_task(subtraction *c, task more) {
    TRY(RESERVE(&c->scratch, c->tasks, c->task_count + 1, c->error));
    if (more.piece.count > 0)
        c->tasks[c->task_count++] = more;
    return LAMBERT_OK;
}

/* Fails if another hole overlaps `inside`, the part that `hole` removes, by more than rounding. */
static lambert_status check_no_overlap(subtraction *c, const vs3_surface *hole, task inside) {
    for (size_t i = 0; i < inside.holes.count; i++) {
        const vs3_surface *other = inside.holes.holes[i];
        task shared = {.piece = inside.piece};
        for (size_t edge = 0; other != hole && edge < other->outline.count; edge++)
            TRY(clip(c, shared, edge_half_plane(c, other, edge), &shared));
        double most_m2 = VS3_TOLERANCE * c->base->width * lesser(hole->width, other->width);
        if (other != hole &&
            vec_length(area_vector_of(shared.piece.corners, shared.piece.count)) > most_m2)
            return FAIL_AT_SURFACE(c->file, hole > other ? hole : other,
                                   "it overlaps surface %zu, which has the same base",
                                   (hole > other ? other : hole)->number);
    }
    return LAMBERT_OK;
}

/* Splits a piece around its middle hole, which about halves the rest: files list windows by row. */
static lambert_status cut_one_hole(subtraction *c, task rest) {
    const vs3_surface *hole = rest.holes.holes[rest.holes.count / 2];
    for (size_t edge = 0; edge < hole->outline.count; edge++) {
        half_plane line = edge_half_plane(c, hole, edge);
        task outside;
        TRY(clip(c, rest, (half_plane){line.point, vec_scale(line.inward, -1)}, &outside));
        size_t others = 0;
        for (size_t i = 0; i < outside.holes.count; i++)
            if (outside.holes.holes[i] != hole)
                outside.holes.holes[others++] = outside.holes.holes[i];
        outside.holes.count = others;
        TRY(add_task(c, outside));
        TRY(clip(c, rest, line, &rest));
    }
    return check_no_overlap(c, hole, rest);
}

static lambert_status keep_piece(subtraction *c, vs3_polygon piece) {
    arena *memory = c->file->source->memory;
    vs3_surface *base = c->base;
    TRY(RESERVE(memory, base->pieces, base->piece_count + 1, c->error));
    vs3_polygon *kept = &base->pieces[base->piece_count++];
    TRY(ALLOCATE(memory, kept->corners, piece.count, c->error));
    for (kept->count = 0; kept->count < piece.count; kept->count++)
        kept->corners[kept->count] = piece.corners[kept->count];
    return LAMBERT_OK;
}

static lambert_status subtract_holes(subtraction *c, hole_list holes) {
    TRY(add_task(c, (task){c->base->outline, holes}));
    while (c->task_count > 0) {
        task next = c->tasks[--c->task_count];
        TRY(next.holes.count > 0 ? cut_one_hole(c, next) : keep_piece(c, next.piece));
    }
    return LAMBERT_OK;
}

lambert_status vs3_subtract_subsurfaces(vs3_file *file) {
    const model_source *source = file->source;
    hole_list *lists;
    TRY(ALLOCATE(source->memory, lists, file->surface_count, source->error));
    for (size_t i = 0; i < file->surface_count; i++) {
        if (!file->surfaces[i].base)
            continue;
        hole_list *list = &lists[file->surfaces[i].base - 1];
        TRY(APPEND(source->memory, list->holes, list->count, source->error, &file->surfaces[i]));
    }
    for (size_t i = 0; i < file->surface_count; i++) {
        subtraction c = {.file = file, .base = &file->surfaces[i], .error = source->error};
        lambert_status status = subtract_holes(&c, lists[i]);
        arena_release(&c.scratch);
        TRY(status);
    }
    return LAMBERT_OK;
}
