/* Finds closed solids of glass, or of a partly opaque or translucent material. The face by which a
 * ray enters a solid stands for the whole pane, so the sides that look inward are marked as exits,
 * which rays pass.
 *
 * Union-find joins the clear triangles into shells, by shared edges and by T-junctions, and within
 * a shell into sheets of consistent winding. Ray parity then tells each sheet's inside.
 *
 * Triangles whose opacity varies are searched apart from the rest, so that a decal is no part of
 * the pane that it lies on. */
#include "scene/build.h"

#include "base/sampling.h"
#include "base/sort.h"
#include "base/union_find.h"
#include "scene/material/surface.h"
#include "scene/shape/outline.h"
#include "scene/shape/triangle_tree.h"

/* A shell is a pane, whatever reaches into it, up to the thickness of triple glazing and this
 * fraction of its width. Any other shell is a solid only if it is empty. */
#define MAX_PANE_M 0.06
#define MAX_PANE_ASPECT 0.2

/* Rays never leave a shell through a face that lies on something opaque. With this fraction of its
 * area opposite such faces a shell is a cover, and with any at all it is a room from this size. */
#define COVER_FRACTION 0.4
#define ROOM_M 1.0

/* The two faces of a masked pane have the same mean opacity, within about three standard errors of
 * this many samples. */
#define MASK_SAMPLES 1024
#define MAX_OPACITY_DIFFERENCE 0.1

enum { SHEET_SAMPLES = 8, MAX_CROSSINGS = 32, CONTENT_SAMPLES = 1 << 12 };
enum { FRONT = 1, BACK = 2 };

#define NO_MEMBER UINT32_MAX

typedef enum clarity { OPAQUE, UNIFORM, MASKED } clarity;

typedef struct sheet {
    double area_m2, passed_m2;
    int front_votes;           /* samples whose front is inside, less those whose back is */
    bool has_twin, has_single; /* some point has a face back to back with it; some has none */
} sheet;

typedef struct shell {
    box3 bounds;
    double area_m2;
    double area_per_thickness_m; /* the integral of 1 / thickness */
    double covered_m2;
    double open_m2;   /* the integral of 1 - opacity */
    vec3 open_vector; /* the same, times the outward normal */
    uint32_t lined;   /* a member of the shell that all samples lie just within, or NO_MEMBER */
    bool is_hollow;   /* open, or otherwise no solid */
} shell;

/* A clear triangle, or an opaque one that may be the rim of a pane. */
typedef struct member {
    uint32_t triangle;
    bool is_rim;
    uint8_t open_edges; /* a bit for each edge that nothing else shares */
} member;

typedef struct solid_finder {
    const lambert_scene *scene;
    arena *scratch;
    lambert_error *error;
    clarity kind;              /* of the clear members */
    size_t clear_count, count; /* the clear members come first */
    member *members;
    uint32_t *member_of; /* by triangle, if it is clear */
    uint32_t *welded;    /* by vertex: the first at its position */
    /* Disjoint sets of members, and of their sides: 2 * member, + 1 for the back. */
    uint32_t *shell_parents, *side_parents;
    sheet *sheets; /* by root */
    shell *shells;
    triangle_tree *tree; /* of the clear triangles */
    size_t searches, tests;
} solid_finder;

static clarity clarity_of(const scene_material *m) {
    if (material_is_translucent(m) && !m->maps[MAP_OPACITY].image && !m->has_vertex_alpha)
        return UNIFORM;
    return material_is_clear(m) ? UNIFORM : material_has_alpha(m) ? MASKED : OPAQUE;
}

/* The budget grows with the searches made, so that a pile of triangles is given up early. */
static bool has_budget(const solid_finder *f) {
    return f->tests < search_budget(2 * min_size(f->searches, f->scene->triangle_count));
}

static void count_search(solid_finder *f, const tree_search *s) {
    f->searches++;
    f->tests += s->tests;
}

/* ---- Members ---- */

static uint32_t welded_corner(const solid_finder *f, size_t triangle, size_t corner) {
    return f->welded[f->scene->triangles[triangle].vertex[corner % 3]];
}

static lambert_status add_member(solid_finder *f, uint32_t triangle, bool is_rim) {
    return APPEND(f->scratch, f->members, f->count, f->error,
                  (member){.triangle = triangle, .is_rim = is_rim});
}

static bool is_narrow(const lambert_scene *scene, size_t triangle) {
    double longest_m = 0;
    for (int i = 0; i < 3; i++)
        longest_m =
            greater(longest_m, vec_length(vec_sub(scene_corner(scene, triangle, i),
                                                  scene_corner(scene, triangle, (i + 1) % 3))));
    return 2 * vec_length(scene_area_vector(scene, triangle)) <= MAX_PANE_M * longest_m;
}

static lambert_status list_members(solid_finder *f) {
    const lambert_scene *scene = f->scene;
    bool *is_on_clear;
    TRY(ALLOCATE_UNSET(f->scratch, f->welded, scene->vertex_count, f->error));
    TRY(find_duplicates(scene->positions, sizeof(vec3), scene->vertex_count, f->welded, f->error));
    TRY(ALLOCATE(f->scratch, is_on_clear, scene->vertex_count, f->error));
    TRY(ALLOCATE_UNSET(f->scratch, f->member_of, scene->triangle_count, f->error));
    for (uint32_t i = 0; i < scene->triangle_count; i++) {
        f->member_of[i] = NO_MEMBER;
        if (clarity_of(&scene->materials[scene->triangles[i].material]) != f->kind ||
            vec_length(scene_area_vector(scene, i)) == 0)
            continue;
        f->member_of[i] = (uint32_t)f->count;
        TRY(add_member(f, i, false));
        for (size_t k = 0; k < 3; k++)
            is_on_clear[welded_corner(f, i, k)] = true;
    }
    f->clear_count = f->count;
    for (uint32_t i = 0; i < scene->triangle_count; i++)
        if (f->member_of[i] == NO_MEMBER && is_on_clear[welded_corner(f, i, 0)] &&
            is_on_clear[welded_corner(f, i, 1)] && is_on_clear[welded_corner(f, i, 2)] &&
            is_narrow(scene, i))
            TRY(add_member(f, i, true));

    uint32_t *triangles;
    TRY(ALLOCATE_UNSET(f->scratch, triangles, f->clear_count, f->error));
    for (size_t i = 0; i < f->clear_count; i++)
        triangles[i] = f->members[i].triangle;
    return triangle_tree_of(scene, triangles, f->clear_count, f->scratch, &f->tree, f->error);
}

/* ---- Shells and sheets ---- */

static shell *shell_of(const solid_finder *f, uint32_t i) {
    return &f->shells[find_root(f->shell_parents, i)];
}

static void join_shells(const solid_finder *f, uint32_t a, uint32_t b) {
    bool is_hollow = shell_of(f, a)->is_hollow || shell_of(f, b)->is_hollow;
    unite(f->shell_parents, a, b);
    shell_of(f, a)->is_hollow = is_hollow;
}

static sheet *sheet_of(const solid_finder *f, uint32_t i) {
    return &f->sheets[find_root(f->side_parents, 2 * i) / 2];
}

/* Whether a member is wound against the first of its sheet. */
static bool is_flipped(const solid_finder *f, uint32_t i) {
    return find_root(f->side_parents, 2 * i) & 1;
}

static void join_sheets(const solid_finder *f, uint32_t a, uint32_t b, bool are_opposed) {
    unite(f->side_parents, 2 * a, 2 * b + are_opposed);
    unite(f->side_parents, 2 * a + 1, 2 * b + !are_opposed);
}

/* An edge is 3 * member + its first corner. Its corner 2 lies opposite. */
static uint32_t edge_corner(const solid_finder *f, uint32_t edge, size_t corner) {
    return welded_corner(f, f->members[edge / 3].triangle, edge % 3 + corner);
}

/* Whether another triangle continues a clear one beyond their common edge. A copy does not, nor
 * does the reveal of an opening, which faces the glass where a pane's rim faces away. */
static bool continues(const solid_finder *f, uint32_t edge, uint32_t other) {
    const member *beyond = &f->members[other / 3];
    const vec3 *positions = f->scene->positions;
    vec3 inward = vec_sub(positions[edge_corner(f, edge, 2)], positions[edge_corner(f, edge, 0)]);
    vec3 normal = vec_unit(scene_area_vector(f->scene, beyond->triangle));
    return beyond->is_rim ? vec_dot(normal, vec_unit(inward)) < -1e-4
                          : edge_corner(f, edge, 2) != edge_corner(f, other, 2);
}

/* Joins the triangles around one edge, of which the clear ones come first. */
static void join_at_edge(const solid_finder *f, const keyed *edges, size_t count) {
    uint32_t first = edges[0].value, last = edges[count - 1].value;
    bool is_closed = f->members[first / 3].is_rim;
    for (size_t i = 1; i < count; i++) {
        bool joins = f->members[first / 3].is_rim || continues(f, first, edges[i].value);
        if (joins || !f->members[edges[i].value / 3].is_rim)
            join_shells(f, edges[i].value / 3, first / 3);
        is_closed |= joins;
    }
    if (!is_closed)
        f->members[first / 3].open_edges |= (uint8_t)(1U << first % 3);
    else if (count == 2 && !f->members[last / 3].is_rim)
        join_sheets(f, last / 3, first / 3, edge_corner(f, first, 0) == edge_corner(f, last, 0));
}

static lambert_status join_shared_edges(const solid_finder *f) {
    size_t count = 3 * f->count;
    keyed *edges;
    TRY(ALLOCATE_UNSET(f->scratch, edges, count, f->error));
    for (uint32_t i = 0; i < count; i++) {
        uint64_t a = edge_corner(f, i, 0), b = edge_corner(f, i, 1);
        edges[i] = (keyed){a < b ? a << 32 | b : b << 32 | a, i};
    }
    TRY(sort_keyed(edges, count, f->error));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && edges[end].key == edges[first].key)
            end++;
        join_at_edge(f, edges + first, end - first);
    }
    return LAMBERT_OK;
}

/* Joins the triangles that touch the middle of an unshared edge. False if none does. */
static bool join_t_junction(solid_finder *f, uint32_t edge) {
    const vec3 *positions = f->scene->positions;
    vec3 middle = vec_scale(
        vec_add(positions[edge_corner(f, edge, 0)], positions[edge_corner(f, edge, 1)]), 0.5);
    vec3 inward = vec_sub(positions[edge_corner(f, edge, 2)], middle);
    tree_search s = search_along(f->scene, f->tree, middle, (vec3){0}, 0);
    bool is_closed = false, is_alone = true;
    while (next_crossing(&s)) {
        is_alone &= f->member_of[s.triangle] == edge / 3;
        join_shells(f, f->member_of[s.triangle], edge / 3);
        /* A triangle that lies over the edge's own, such as that one itself, closes nothing. */
        vec3 along = vec_unit(vec_sub(positions[edge_corner(f, edge, 1)], middle));
        vec3 across = vec_unit(perpendicular_part(inward, along));
        for (int i = 0; i < 3; i++) {
            vec3 aside = perpendicular_part(s.corners[i], along);
            is_closed |= vec_length(aside) > s.plane.tolerance_m &&
                         vec_dot(vec_unit(aside), across) < SAME_NORMAL_COSINE;
        }
    }
    sheet_of(f, edge / 3)->has_single |= is_alone;
    count_search(f, &s);
    return is_closed;
}

/* Goes in the tree's order, so that one search finds in the cache what the last has read. */
static void join_t_junctions(solid_finder *f) {
    for (size_t k = 0; k < 3 * f->clear_count && has_budget(f); k++) {
        uint32_t i = f->member_of[triangle_at(f->tree, k / 3)], corner = (uint32_t)(k % 3);
        if (f->members[i].open_edges >> corner & 1 && !shell_of(f, i)->is_hollow &&
            !join_t_junction(f, 3 * i + corner))
            shell_of(f, i)->is_hollow = true;
    }
}

/* ---- The inside of a sheet ---- */

typedef struct crossings {
    size_t count; /* coplanar faces count once */
    double nearest_m;
    bool starts_on_twin; /* a face lies back to back with the one that the ray starts on */
} crossings;

static crossings cross_shell(solid_finder *f, uint32_t from, vec3 origin, vec3 normal,
                             double sign) {
    const shell *own = shell_of(f, from);
    tree_search s = search_along(f->scene, f->tree, origin, vec_scale(normal, sign),
                                 own->is_hollow ? 0 : vec_length(box_size(own->bounds)));
    crossings found = {.nearest_m = HUGE_VAL};
    double distances_m[MAX_CROSSINGS];
    while (found.count < MAX_CROSSINGS && next_crossing(&s)) {
        found.starts_on_twin |=
            s.distance_m == 0 && vec_dot(s.plane.normal, normal) < -SAME_NORMAL_COSINE;
        bool is_new = s.distance_m > 0 && shell_of(f, f->member_of[s.triangle]) == own;
        for (size_t i = 0; is_new && i < found.count; i++)
            is_new = fabs(distances_m[i] - s.distance_m) > s.plane.tolerance_m;
        if (is_new) {
            distances_m[found.count++] = s.distance_m;
            found.nearest_m = lesser(found.nearest_m, s.distance_m);
        }
    }
    count_search(f, &s);
    return found;
}

/* The nearest member of another shell and of the same material, if that may be the other side of a
 * wall: it is within a pane's thickness, or at any distance if the two turn their backs on each
 * other. */
static uint32_t find_neighbor(solid_finder *f, uint32_t from, vec3 origin, vec3 direction,
                              bool leaves_back) {
    const scene_triangle *triangles = f->scene->triangles;
    tree_search s =
        search_along(f->scene, f->tree, origin, direction, leaves_back ? HUGE_VAL : MAX_PANE_M);
    uint32_t nearest = NO_MEMBER;
    while (next_crossing(&s))
        if (s.distance_m > 0 && shell_of(f, f->member_of[s.triangle]) != shell_of(f, from) &&
            triangles[s.triangle].material == triangles[f->members[from].triangle].material) {
            bool is_wall = s.distance_m <= MAX_PANE_M || s.plane.height_m < 0;
            nearest = is_wall ? f->member_of[s.triangle] : NO_MEMBER;
            s.length_m = s.distance_m;
        }
    count_search(f, &s);
    return nearest;
}

/* Votes on the inside of a member's sheet, from a point that stands for `area_m2`. */
static void sample_member(solid_finder *f, uint32_t i, double area_m2) {
    sheet *own = sheet_of(f, i);
    shell *whole = shell_of(f, i);
    if (whole->is_hollow && own->has_single)
        return;
    vec3 point = scene_point_on(f->scene, f->members[i].triangle, 0.31, 0.35);
    vec3 normal = vec_unit(scene_area_vector(f->scene, f->members[i].triangle));
    crossings front = cross_shell(f, i, point, normal, 1);
    own->has_twin |= front.starts_on_twin;
    own->has_single |= !front.starts_on_twin;
    if (whole->is_hollow)
        return;
    crossings back = cross_shell(f, i, point, normal, -1);
    if (front.count + back.count == 0) {
        /* A rim was missed, or a doubled sheet only seemed closed. */
        whole->is_hollow = front.starts_on_twin;
        return;
    }
    bool is_front = back.count == 0 || (front.count % 2 == 1 && back.count % 2 == 0);
    own->front_votes += is_front != is_flipped(f, i) ? 1 : -1;
    double thickness_m = is_front ? front.nearest_m : back.nearest_m;
    vec3 inward = vec_scale(normal, is_front ? 1 : -1);
    if (whole->area_m2 == 0 || whole->lined != NO_MEMBER) {
        uint32_t outer = find_neighbor(f, i, point, vec_scale(inward, -1), is_front);
        bool agrees = whole->area_m2 == 0 ||
                      (outer != NO_MEMBER && shell_of(f, outer) == shell_of(f, whole->lined));
        whole->lined = agrees ? outer : NO_MEMBER;
    }
    whole->area_m2 += area_m2;
    whole->area_per_thickness_m += area_m2 / thickness_m;
    tree_search across =
        search_along(f->scene, f->scene->triangle_tree, point, inward, 1.001 * thickness_m);
    whole->covered_m2 += search_is_blocked(&across) ? area_m2 : 0;
    count_search(f, &across);
}

/* Samples each sheet evenly by area. */
static void sample_sheets(solid_finder *f) {
    for (size_t i = 0; i < f->count; i++) {
        f->shells[i] =
            (shell){box_empty(), .lined = NO_MEMBER, .is_hollow = f->shells[i].is_hollow};
        f->sheets[i] = (sheet){.has_single = f->sheets[i].has_single};
    }
    for (uint32_t i = 0; i < f->clear_count; i++) {
        uint32_t triangle = f->members[i].triangle;
        shell *whole = shell_of(f, i);
        sheet_of(f, i)->area_m2 += vec_length(scene_area_vector(f->scene, triangle));
        for (int k = 0; k < 3; k++)
            whole->bounds = box_include(whole->bounds, scene_corner(f->scene, triangle, k));
    }
    for (uint32_t i = 0; i < f->clear_count && has_budget(f); i++) {
        sheet *own = sheet_of(f, i);
        double step_m2 = own->area_m2 / SHEET_SAMPLES, before = round(own->passed_m2 / step_m2);
        own->passed_m2 += vec_length(scene_area_vector(f->scene, f->members[i].triangle));
        double steps = round(own->passed_m2 / step_m2) - before;
        if (steps > 0)
            sample_member(f, i, steps * step_m2);
    }
}

static unsigned inner_side(const solid_finder *f, uint32_t i) {
    int votes = sheet_of(f, i)->front_votes;
    return votes == 0 ? 0 : (votes > 0) != is_flipped(f, i) ? FRONT : BACK;
}

/* ---- Solids and enclosures ---- */

static double thickness_of(const shell *s) {
    return s->area_m2 / s->area_per_thickness_m;
}

static bool is_thick(const shell *s) {
    return s->area_m2 > 0 && !s->is_hollow &&
           thickness_of(s) > lesser(MAX_PANE_M, MAX_PANE_ASPECT * sqrt(s->area_m2 / 2));
}

/* Joins the inner surface of a hollow solid, such as a sealed globe, to its outer one. A thin shell
 * with a cavity is double glazing, whose two shells count as its two panes already. */
static bool join_cavities(const solid_finder *f) {
    bool has_joined = false;
    for (uint32_t i = 0; i < f->clear_count; i++) {
        const shell *inner = &f->shells[i];
        if (inner->lined == NO_MEMBER || inner->is_hollow)
            continue;
        const shell *outer = shell_of(f, inner->lined);
        if (is_thick(outer) && box_holds(outer->bounds, inner->bounds.min) &&
            box_holds(outer->bounds, inner->bounds.max)) {
            join_shells(f, i, inner->lined);
            has_joined = true;
        }
    }
    return has_joined;
}

static void add_open_area(const solid_finder *f, uint32_t i, shell *whole) {
    uint32_t triangle = f->members[i].triangle;
    vec3 area = scene_area_vector(f->scene, triangle);
    int count = (int)ceil(MASK_SAMPLES * lesser(vec_length(area) / whole->area_m2, 1));
    double open = 0;
    for (int k = 0; k < count; k++) {
        double root = sqrt((k + 0.5) / count), aside = fmod(0.5 + k * GOLDEN_TURN, 1);
        open +=
            (1 - surface_at(f->scene, triangle, root * (1 - aside), root * aside).opacity) / count;
    }
    whole->open_m2 += open * vec_length(area);
    whole->open_vector =
        vec_madd(whole->open_vector, area, inner_side(f, i) == FRONT ? -open : open);
}

/* A masked shell is a pane only if it is thin, passes light, and is alike on both faces. Each face
 * counts of a cage, a ball of foliage, or a case with a window in its front. */
static void mark_masked_enclosures(const solid_finder *f) {
    for (uint32_t i = 0; i < f->clear_count; i++) {
        shell *whole = shell_of(f, i);
        if (whole->area_m2 > 0 && !whole->is_hollow && !is_thick(whole))
            add_open_area(f, i, whole);
    }
    for (shell *s = f->shells; s < f->shells + f->count; s++)
        s->is_hollow |= s->open_m2 <= 1e-3 * s->area_m2 ||
                        vec_length(s->open_vector) > MAX_OPACITY_DIFFERENCE * s->area_m2 / 2;
}

/* Marks the thick shell that holds a point. A point in a shell's face counts as lying a little
 * towards `side`, or outside if that is zero. `own` is the point's shell, or NULL. */
static void mark_holder(solid_finder *f, vec3 point, vec3 side, const shell *own) {
    const vec3 oblique = {0.36, 0.48, 0.8}; /* along no edge of a usual model */
    vec3 direction = vec_largest(side) > 0 ? vec_unit(vec_madd(side, oblique, 0.1)) : oblique;
    tree_search s = search_along(f->scene, f->tree, point, direction, HUGE_VAL);
    shell *holder = NULL;
    while (next_crossing(&s)) {
        uint32_t i = f->member_of[s.triangle];
        if (shell_of(f, i) == own || !is_thick(shell_of(f, i)) ||
            (s.distance_m == 0 && vec_largest(side) > 0))
            continue;
        bool is_inner = inner_side(f, i) == (s.plane.height_m > 0 ? FRONT : BACK);
        holder = s.distance_m > 0 && is_inner ? shell_of(f, i) : NULL;
        s.length_m = s.distance_m;
    }
    count_search(f, &s);
    if (holder)
        holder->is_hollow = true;
}

static void mark_holder_of_triangle(solid_finder *f, size_t triangle) {
    uint32_t i = f->member_of[triangle];
    mark_holder(f, scene_point_on(f->scene, triangle, 0.31, 0.35), (vec3){0},
                i == NO_MEMBER ? NULL : shell_of(f, i));
}

/* The index of sample `i` among `count` things, of which at most CONTENT_SAMPLES are tried. */
static size_t sampled(size_t i, size_t count) {
    return stratified_index(i, min_size(count, CONTENT_SAMPLES), count);
}

static void mark_holders(solid_finder *f) {
    const lambert_scene *scene = f->scene;
    for (size_t i = 0; i < CONTENT_SAMPLES && has_budget(f); i++) {
        if (i < scene->sensor_count) {
            const scene_sensor *sensor = &scene->sensors[sampled(i, scene->sensor_count)];
            mark_holder(f, sensor->position, sensor->normal, NULL);
        }
        if (i < scene->light_count)
            mark_holder(f, scene->lights[sampled(i, scene->light_count)].position, (vec3){0}, NULL);
        if (i < scene->triangle_count)
            mark_holder_of_triangle(f, sampled(i, scene->triangle_count));
        if (i < scene->part_count)
            mark_holder_of_triangle(
                f, min_size(scene->parts[sampled(i, scene->part_count)].first_triangle,
                            scene->triangle_count - 1));
    }
}

static void mark_enclosures(solid_finder *f) {
    bool has_thick = false;
    for (shell *s = f->shells; s < f->shells + f->count; s++) {
        s->is_hollow |=
            s->covered_m2 > (thickness_of(s) > ROOM_M ? 0 : COVER_FRACTION * s->area_m2);
        has_thick |= is_thick(s);
    }
    if (has_thick)
        mark_holders(f);
}

/* A sheet with a flipped copy is a solid without thickness, whose backs look inward. */
static unsigned exits_of(const solid_finder *f, uint32_t i) {
    const sheet *own = sheet_of(f, i);
    unsigned of_solid = shell_of(f, i)->is_hollow ? 0 : inner_side(f, i);
    if (own->has_twin && !own->has_single)
        return of_solid | BACK;
    return of_solid && is_thick(shell_of(f, i)) ? of_solid | THICK_SOLID : of_solid;
}

static lambert_status find_exits(solid_finder *f, lambert_scene *scene) {
    TRY(list_members(f));
    TRY(ALLOCATE(f->scratch, f->sheets, f->count, f->error));
    TRY(ALLOCATE(f->scratch, f->shells, f->count, f->error));
    TRY(ALLOCATE_UNSET(f->scratch, f->shell_parents, 2 * f->count, f->error));
    TRY(ALLOCATE_UNSET(f->scratch, f->side_parents, 2 * f->count, f->error));
    for (uint32_t i = 0; i < 2 * f->count; i++)
        f->shell_parents[i] = f->side_parents[i] = i;
    TRY(join_shared_edges(f));
    join_t_junctions(f);
    sample_sheets(f);
    if (join_cavities(f))
        sample_sheets(f);
    if (f->kind == MASKED)
        mark_masked_enclosures(f);
    mark_enclosures(f);
    for (uint32_t i = 0; i < f->clear_count && has_budget(f); i++) {
        unsigned exits = exits_of(f, i);
        if (exits && !scene->exit_sides)
            TRY(ALLOCATE(&scene->memory, scene->exit_sides, scene->triangle_count, f->error));
        if (exits)
            scene->exit_sides[f->members[i].triangle] = (uint8_t)exits;
    }
    return LAMBERT_OK;
}

/* Leaves `has_exits` only to the materials that do form a solid, since it slows rays. */
static void mark_translucent_solids(const lambert_scene *scene) {
    for (size_t i = 0; i < scene->material_count; i++)
        scene->materials[i].has_exits = false;
    for (size_t i = 0; scene->exit_sides && i < scene->triangle_count; i++) {
        scene_material *m = &scene->materials[scene->triangles[i].material];
        m->has_exits |= scene->exit_sides[i] && material_is_translucent(m);
    }
}

lambert_status solids_find(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    bool has_kind[MASKED + 1] = {0}, is_as_loaded = scene->loaded, is_complete = true;
    for (size_t i = 0; i < scene->material_count; i++) {
        clarity kind = clarity_of(&scene->materials[i]);
        has_kind[kind] = true;
        scene->materials[i].has_exits = material_is_translucent(&scene->materials[i]);
        is_as_loaded = is_as_loaded && kind == clarity_of(&scene->loaded->materials[i]);
    }
    scene->exit_sides = is_as_loaded ? scene->loaded->exit_sides : NULL;
    for (clarity kind = UNIFORM; kind <= MASKED && !is_as_loaded; kind++) {
        arena scratch = {0};
        solid_finder finder = {scene, &scratch, builder->error, .kind = kind};
        lambert_status status = has_kind[kind] ? find_exits(&finder, scene) : LAMBERT_OK;
        arena_release(&scratch);
        TRY(status);
        is_complete &= has_budget(&finder);
    }
    mark_translucent_solids(scene);
    if (!is_complete)
        report_warning(builder->listener,
                       "%s: too many clear faces overlap to tell which form solids, so both sides "
                       "of a solid pane count",
                       scene->path);
    return LAMBERT_OK;
}
