#include "app/viewer/drawing/markers.h"

#include "app/viewer/editing/aiming.h"
#include "app/viewer/editing/selection.h"

/* More would hide the scene. */
enum { MAX_MARKERS = 200 };

static const double MARKER_DOTS = 4.5, GRAB_DOTS = 9, AXIS_DOTS = 30;

typedef struct marker {
    size_t index;
    lambert_light light;
    point at;
    double depth;
} marker;

typedef struct marker_list {
    marker items[MAX_MARKERS];
    size_t count, farthest;
} marker_list;

static void keep_if_near(marker_list *list, const marker *found) {
    if (list->count == MAX_MARKERS && found->depth >= list->items[list->farthest].depth)
        return;
    list->items[list->count < MAX_MARKERS ? list->count++ : list->farthest] = *found;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].depth > list->items[list->farthest].depth)
            list->farthest = i;
}

/* The nearest lights in view, and in any case the one that was chosen. */
static void find_markers(const viewer *self, marker_list *list) {
    const picture *shown = &self->picture;
    list->count = list->farthest = 0;
    for (marker each = {0};
         shown->frame && lambert_scene_light(viewer_scene(self), each.index, &each.light);
         each.index++) {
        vec3 position = vec_load(each.light.position);
        bool is_chosen = self->selection.kind == LIGHT && self->selection.light == each.index;
        each.depth = is_chosen ? 0 : picture_depth(shown, position);
        if (picture_project(shown, position, &each.at) && contains(shown->area, each.at))
            keep_if_near(list, &each);
    }
}

bool marker_at(const viewer *self, point at, size_t *light) {
    marker_list list;
    find_markers(self, &list);
    double nearest = GRAB_DOTS;
    for (const marker *each = list.items; each < list.items + list.count; each++)
        if (gap(each->at, at) < nearest) {
            nearest = gap(each->at, at);
            *light = each->index;
        }
    return nearest < GRAB_DOTS;
}

void marker_draw(const canvas *screen, point at, vec3 color, bool is_hidden, bool is_selected) {
    const double radius = MARKER_DOTS;
    bool is_on = vec_largest(color) > 0;
    ink fill = is_on ? ink_of(vec_scale(color, 1 / vec_largest(color))) : INK_FAINT;
    canvas_ring(screen, at, is_hidden ? radius - 2.2 : 0, radius + (is_selected ? 4 : 1),
                INK_PLATE);
    canvas_ring(screen, at, is_hidden || !is_on ? radius - 1.3 : 0, radius, fill);
    if (!is_on)
        canvas_line(screen, (point){at.x - 3, at.y + 3}, (point){at.x + 3, at.y - 3},
                    screen->dot_pixels + 1, fill);
    if (is_selected)
        canvas_ring(screen, at, radius + 1.7, radius + 3, INK_ACCENT);
}

void marker_draw_line(const viewer *self, vec3 from, vec3 to, int pixels_wide, ink color) {
    point ends[2];
    if (picture_project_line(&self->picture, from, to, ends))
        canvas_line(&self->screen, ends[0], ends[1], pixels_wide, color);
}

static void draw_pointer(const viewer *self, vec3 from, vec3 direction, double dots) {
    double metres = picture_dot_metres(&self->picture, picture_depth(&self->picture, from));
    vec3 tip = vec_step(from, direction, dots * metres);
    marker_draw_line(self, from, tip, self->screen.dot_pixels + 2, INK_PLATE);
    marker_draw_line(self, from, tip, self->screen.dot_pixels, INK_ACCENT);
}

static void draw_spot(const viewer *self, vec3 position) {
    point at;
    if (!picture_project(&self->picture, position, &at) || !contains(self->picture.area, at))
        return;
    canvas_ring(&self->screen, at, 0, 3, INK_PLATE);
    canvas_ring(&self->screen, at, 0, 2, INK_ACCENT);
}

void markers_draw(const viewer *self) {
    marker_list list;
    find_markers(self, &list);
    for (const marker *each = list.items; each < list.items + list.count; each++) {
        const lambert_light *light = &each->light;
        vec3 position = vec_load(light->position);
        if (is_selected(self, light) && has_axis(light) && each->index != self->selection.light)
            draw_pointer(self, position, vec_load(light->direction), AXIS_DOTS);
        marker_draw(&self->screen, each->at, vec_load(light->intensity),
                    picture_hides(&self->picture, position), is_selected(self, light));
    }
    if (self->selection.kind == MATERIAL)
        draw_spot(self, self->selection.spot);
}

void links_draw(const viewer *self) {
    const lambert_frame *frame = self->picture.frame;
    if (!frame || !self->is_tracing)
        return;
    double most_lux = 0;
    for (size_t i = 0; i < frame->link_count; i++)
        most_lux = fmax(most_lux, frame->links[i].lux);
    vec3 spot = vec_load(self->traced.position);
    for (size_t i = 0; i < frame->link_count && most_lux > 0; i++) {
        const lambert_link *link = &frame->links[i];
        double strength = sqrt(link->lux / most_lux);
        marker_draw_line(self, spot, vec_load(link->position), 1, ink_faded(INK_ACCENT, strength));
    }
    draw_spot(self, spot);
}
