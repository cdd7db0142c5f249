#include "bake/atlas/tiles.h"

#include "bake/atlas/islands.h"

/* The edges of so many faces are tried as an island's horizontal. */
enum { TRIED_FACES = 8 };

static box3 lay(const sheet *s, const island *own, const island_frame *frame) {
    box3 bounds = box_empty();
    for (face *f = &s->faces[own->first]; f < &s->faces[own->first + own->count]; f++)
        for (int k = 0; k < 3; k++) {
            f->at[k] = frame_place(frame, face_corner(s, f, k));
            bounds = box_include(bounds, (vec3){f->at[k].x, f->at[k].y, 0});
        }
    return bounds;
}

/* The one that gives the smallest rectangle, and that lying on its long side. */
static island_frame choose_frame(const sheet *s, const island *own) {
    island_frame best = {0};
    double least = HUGE_VAL;
    size_t tried = min_size(own->count, TRIED_FACES);
    for (size_t i = 0; i < 3 * tried; i++) {
        const face *f = &s->faces[own->first + i / 3 * own->count / tried];
        island_frame frame = frame_along(s, f, (int)(i % 3), own->normal);
        vec3 size = box_size(lay(s, own, &frame));
        if (size.x * size.y >= 0.999 * least)
            continue;
        least = size.x * size.y;
        best = size.x >= size.y
                   ? frame
                   : (island_frame){frame.origin, frame.down, vec_scale(frame.right, -1)};
    }
    return best;
}

tile tile_make(const sheet *s, const island *own) {
    island_frame frame = choose_frame(s, own);
    box3 bounds = lay(s, own, &frame);
    vec3 size = vec_add(box_size(bounds), (vec3){1e-30, 1e-30, 0});
    tile t = {.size = {size.x * own->density, size.y * own->density}};
    for (face *f = &s->faces[own->first]; f < &s->faces[own->first + own->count]; f++) {
        for (point2 *p = f->at; p < f->at + 3; p++)
            *p = (point2){(p->x - bounds.min.x) / size.x, (p->y - bounds.min.y) / size.y};
        t.area_m2 += fabs(doubled_area(f->at[0], f->at[1], f->at[2])) / 2 * t.size.x * t.size.y;
    }
    return t;
}
