/* Triangulates quads, boxes and rooms. Openings are subtracted from the sides of rooms as
 * axis-aligned rectangles, and may be filled with panes. */
#include "scene/build.h"

/* Fails unless the box has a volume. */
static lambert_status shape_bounds(const config_section *section, key_id min, key_id max, box3 *box,
                                   lambert_error *error) {
    *box = (box3){config_vector(section, min), config_vector(section, max)};
    for (int axis = 0; axis < 3; axis++)
        if (vec_axis(box_size(*box), axis) <= 0)
            return FAIL_AT(error, config_place_of(section, max),
                           "max must be larger than min on every axis, and is not in %c",
                           "xyz"[axis]);
    return LAMBERT_OK;
}

/* ---- Openings ---- */

enum { MAX_OPENINGS = 1000, SIDES = 6 };

/* The distance within which boxes touch, and the least width of a piece. */
#define TOUCH_M 1e-6

typedef struct opening {
    const config_section *section;
    box3 box;
    piece_list *panes;
    bool cuts;
} opening;

static piece_list *pieces_of(const scene_builder *builder, const config_section *section) {
    return &builder->pieces[section - builder->scene->config->sections];
}

static double *coordinate(vec3 *point, int axis) {
    return axis == 0 ? &point->x : axis == 1 ? &point->y : &point->z;
}

static double width(box3 box, int axis) {
    return vec_axis(box_size(box), axis);
}

static side_piece whole_side(box3 room, int side) {
    double plane = vec_axis(side % 2 ? room.max : room.min, side / 2);
    *coordinate(&room.min, side / 2) = *coordinate(&room.max, side / 2) = plane;
    return (side_piece){room, side};
}

/* Narrows a piece to its part in the box. False if that has no area. */
static bool clip(side_piece *piece, box3 box) {
    for (int axis = 0; axis < 3; axis++) {
        double *low = coordinate(&piece->box.min, axis), *high = coordinate(&piece->box.max, axis);
        double from = vec_axis(box.min, axis), to = vec_axis(box.max, axis);
        bool is_across = axis == piece->side / 2;
        if (lesser(*high, to) - greater(*low, from) < (is_across ? -TOUCH_M : TOUCH_M))
            return false;
        if (!is_across && from > *low + TOUCH_M)
            *low = from;
        if (!is_across && to < *high - TOUCH_M)
            *high = to;
    }
    return true;
}

/* Whether an opening only touches a side. A door's box stands on the floor, but is meant for the
 * wall, across which it is thinner. */
static bool only_rests_on(box3 box, box3 room, int side) {
    vec3 beyond = side % 2 ? vec_sub(box.max, room.max) : vec_sub(room.min, box.min);
    if (vec_axis(beyond, side / 2) > TOUCH_M)
        return false;
    for (int other = 0; other < SIDES; other++) {
        side_piece piece = whole_side(room, other);
        if (width(box, other / 2) < width(box, side / 2) && clip(&piece, box))
            return true;
    }
    return false;
}

static lambert_status append(scene_builder *builder, piece_list *list, side_piece piece) {
    return APPEND(&builder->scratch, list->pieces, list->count, builder->error, piece);
}

/* Appends the up to four rectangles that lie around a hole in a piece. */
static lambert_status append_frame(scene_builder *builder, piece_list *list, side_piece rest,
                                   box3 hole) {
    for (int axis = 0; axis < 3; axis++) {
        side_piece before = rest, after = rest;
        *coordinate(&before.box.max, axis) = *coordinate(&rest.box.min, axis) =
            vec_axis(hole.min, axis);
        *coordinate(&after.box.min, axis) = *coordinate(&rest.box.max, axis) =
            vec_axis(hole.max, axis);
        if (width(before.box, axis) > 0)
            TRY(append(builder, list, before));
        if (width(after.box, axis) > 0)
            TRY(append(builder, list, after));
    }
    return LAMBERT_OK;
}

/* Takes a box out of the pieces from `first` on. */
static lambert_status subtract(scene_builder *builder, piece_list *list, size_t first, box3 box) {
    for (size_t i = list->count; i-- > first;) {
        side_piece piece = list->pieces[i], hole = piece;
        if (!clip(&hole, box))
            continue;
        list->pieces[i] = list->pieces[--list->count];
        TRY(append_frame(builder, list, piece, hole.box));
    }
    return LAMBERT_OK;
}

static lambert_status cut_side(scene_builder *builder, box3 room, int side, opening *openings,
                               size_t count, piece_list *left) {
    size_t first = left->count;
    const side_piece whole = whole_side(room, side);
    TRY(append(builder, left, whole));
    for (opening *o = openings; o < openings + count; o++) {
        side_piece hole = whole;
        if (!clip(&hole, o->box) || only_rests_on(o->box, room, side))
            continue;
        o->cuts = true;
        TRY(subtract(builder, left, first, o->box));
        if (config_given(o->section, OPENING_MATERIAL))
            TRY(append(builder, o->panes, hole));
    }
    return LAMBERT_OK;
}

static lambert_status list_openings(scene_builder *builder, opening *openings, size_t *count) {
    const scene_config *config = builder->scene->config;
    FOR_SECTIONS (section, config, SECTION_OPENING) {
        if (*count == MAX_OPENINGS)
            return FAIL_AT(builder->error, section->place, "past the limit of %d openings",
                           MAX_OPENINGS);
        box3 box = {config_vector(section, OPENING_MIN), config_vector(section, OPENING_MAX)};
        for (int axis = 0; axis < 3; axis++)
            if (width(box, axis) < 0)
                return FAIL_AT(builder->error, config_place_of(section, OPENING_MAX),
                               "max must not be less than min on any axis, and is in %c",
                               "xyz"[axis]);
        openings[(*count)++] = (opening){section, box, pieces_of(builder, section), false};
    }
    return LAMBERT_OK;
}

lambert_status openings_cut(scene_builder *builder) {
    const scene_config *config = builder->scene->config;
    opening *openings;
    size_t count = 0;
    TRY(ALLOCATE(&builder->scratch, builder->pieces, config->section_count, builder->error));
    TRY(ALLOCATE(&builder->scratch, openings, MAX_OPENINGS, builder->error));
    TRY(list_openings(builder, openings, &count));
    FOR_SECTIONS (section, config, SECTION_ROOM) {
        box3 room;
        TRY(shape_bounds(section, ROOM_MIN, ROOM_MAX, &room, builder->error));
        for (int side = 0; side < SIDES; side++)
            TRY(cut_side(builder, room, side, openings, count, pieces_of(builder, section)));
    }
    for (size_t i = 0; i < count; i++)
        if (!openings[i].cuts)
            return FAIL_AT(builder->error, openings[i].section->place,
                           "the opening touches no face of a [room]: min and max must span a "
                           "rectangle in a wall, floor or ceiling");
    return LAMBERT_OK;
}

/* ---- Triangles ---- */

/* Where a texture lies: from its bottom left corner along its lower and its left edge. */
typedef struct image_frame {
    vec3 origin, right, up;
} image_frame;

static image_frame frame_at(const vec3 corners[4], int bottom_left) {
    vec3 origin = corners[bottom_left];
    return (image_frame){origin, vec_sub(corners[(bottom_left + 1) % 4], origin),
                         vec_sub(corners[(bottom_left + 3) % 4], origin)};
}

/* A point's texture coordinates in a rectangular frame. */
static texcoord place_in(image_frame frame, vec3 point) {
    vec3 offset = vec_sub(point, frame.origin);
    return (texcoord){(float)(vec_dot(offset, frame.right) / vec_dot(frame.right, frame.right)),
                      (float)(1 - vec_dot(offset, frame.up) / vec_dot(frame.up, frame.up))};
}

/* Adds a quad to the current face. The corners run counter-clockwise from the front. */
static void add_piece(scene_builder *builder, const vec3 corners[4], const texcoord in_image[4],
                      uint32_t material) {
    lambert_scene *scene = builder->scene;
    uint32_t first = (uint32_t)scene->vertex_count;
    for (int i = 0; i < 4; i++) {
        scene->uvs[0][scene->vertex_count] = in_image[i];
        scene->positions[scene->vertex_count++] = corners[i];
    }
    for (uint32_t i = 1; i <= 2; i++)
        scene->triangles[scene->triangle_count++] =
            (scene_triangle){.vertex = {first, first + i, first + i + 1},
                             .material = material,
                             .face = builder->face_count};
}

static lambert_status add_quad(scene_builder *builder, const config_section *section) {
    vec3 corner = config_vector(section, QUAD_CORNER);
    vec3 edge1 = config_vector(section, QUAD_EDGE1), edge2 = config_vector(section, QUAD_EDGE2);
    if (vec_parallel(edge1, edge2))
        return FAIL_AT(builder->error, config_place_of(section, QUAD_EDGE2),
                       "edge1 and edge2 are parallel, so the quad has no area");
    uint32_t material;
    TRY(material_reference(builder, section, QUAD_MATERIAL, section->name, &material));
    vec3 next = vec_add(corner, edge1);
    add_piece(builder, (vec3[]){corner, next, vec_add(next, edge2), vec_add(corner, edge2)},
              (texcoord[]){{0, 1}, {1, 1}, {1, 0}, {0, 0}}, material);
    builder->face_count++;
    return LAMBERT_OK;
}

/* Bits 0, 1 and 2 of `corner` choose max over min in x, y and z. */
static vec3 box_corner(box3 box, unsigned corner) {
    return (vec3){corner & 1U ? box.max.x : box.min.x, corner & 2U ? box.max.y : box.min.y,
                  corner & 4U ? box.max.z : box.min.z};
}

/* The corner for a texture's bottom left: upright on a wall, and along x on a level face. */
static int bottom_left(const vec3 corners[4], vec3 up) {
    bool is_level = vec_dot(vec_sub(corners[2], corners[0]), up) == 0;
    int i = 0;
    while (i < 3 && (is_level ? corners[i + 1].x <= corners[i].x
                              : vec_dot(vec_sub(corners[(i + 3) % 4], corners[i]), up) <= 0))
        i++;
    return i;
}

static void side_corners(side_piece piece, bool inward, vec3 corners[4]) {
    static const unsigned outward[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                           {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    for (int i = 0; i < 4; i++)
        corners[i] = box_corner(piece.box, outward[piece.side][inward ? 3 - i : i]);
}

/* Adds the pieces that lie in one side as one face. A texture covers the whole side once. */
static void add_side(scene_builder *builder, side_piece whole, piece_list list, bool inward,
                     uint32_t material) {
    vec3 corners[4];
    side_corners(whole, inward, corners);
    image_frame frame = frame_at(corners, bottom_left(corners, builder->scene->up));
    for (size_t i = 0; i < list.count; i++) {
        if (list.pieces[i].side != whole.side)
            continue;
        texcoord in_image[4];
        side_corners(list.pieces[i], inward, corners);
        for (int k = 0; k < 4; k++)
            in_image[k] = place_in(frame, corners[k]);
        add_piece(builder, corners, in_image, material);
    }
    builder->face_count++;
}

static void add_whole_side(scene_builder *builder, side_piece whole, bool inward,
                           uint32_t material) {
    add_side(builder, whole, (piece_list){1, &whole}, inward, material);
}

static lambert_status add_box(scene_builder *builder, const config_section *section) {
    box3 box;
    uint32_t material;
    TRY(shape_bounds(section, BOX_MIN, BOX_MAX, &box, builder->error));
    TRY(material_reference(builder, section, BOX_MATERIAL, section->name, &material));
    for (int side = 0; side < 6; side++)
        add_whole_side(builder, (side_piece){box, side}, false, material);
    return LAMBERT_OK;
}

static lambert_status add_room(scene_builder *builder, const config_section *section) {
    box3 box;
    TRY(shape_bounds(section, ROOM_MIN, ROOM_MAX, &box, builder->error));
    int floor_side = 2 * vec_main_axis(builder->scene->up);
    for (int side = 0; side < 6; side++) {
        key_id key = side == floor_side       ? ROOM_FLOOR
                     : side == floor_side + 1 ? ROOM_CEILING
                                              : ROOM_WALLS;
        uint32_t material;
        TRY(material_reference(builder, section, key, section->name, &material));
        add_side(builder, (side_piece){box, side}, *pieces_of(builder, section), true, material);
    }
    return LAMBERT_OK;
}

static lambert_status add_panes(scene_builder *builder, const config_section *section) {
    piece_list panes = *pieces_of(builder, section);
    uint32_t material;
    TRY(material_reference(builder, section, OPENING_MATERIAL, section->name, &material));
    for (size_t i = 0; i < panes.count; i++)
        add_whole_side(builder, panes.pieces[i], true, material);
    return LAMBERT_OK;
}

size_t shape_triangle_count(const scene_builder *builder, const config_section *section) {
    if (section->kind == SECTION_BOX)
        return 12;
    return section->kind == SECTION_QUAD ? 2 : 2 * pieces_of(builder, section)->count;
}

lambert_status shape_add(scene_builder *builder, const config_section *section) {
    if (section->kind != SECTION_ROOM && shape_triangle_count(builder, section) == 0)
        return LAMBERT_OK;
    TRY(part_begin(builder, section, builder->scene->node_count, 0));
    TRY(nodes_add(builder, section, transform_identity(), NULL));
    if (section->kind == SECTION_QUAD)
        return add_quad(builder, section);
    if (section->kind == SECTION_OPENING)
        return add_panes(builder, section);
    return section->kind == SECTION_BOX ? add_box(builder, section) : add_room(builder, section);
}
