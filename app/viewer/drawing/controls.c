#include "app/viewer/drawing/controls.h"

#include "app/viewer/editing/aiming.h"
#include "app/viewer/editing/tints.h"
#include "app/viewer/input/keys.h"

enum { TRACK_DOTS = 9, PAD_DOTS = 26, SPACE_DOTS = 3 };

static const struct {
    const char *label;
    lambert_show show;
} views[] = {
    {"1 Lit", LAMBERT_SHOW_LIT},           {"2 Direct", LAMBERT_SHOW_DIRECT},
    {"3 Indirect", LAMBERT_SHOW_INDIRECT}, {"4 Lux", LAMBERT_SHOW_ILLUMINANCE},
    {"5 Patches", LAMBERT_SHOW_PATCHES},
};

static void add(control_list *list, control item) {
    list->items[list->count++] = item;
}

/* Moves `corner` on to the right. */
static void add_button(control_list *list, point *corner, const char *label, SDL_Keycode key,
                       bool is_lit) {
    box area = {corner->x, corner->y, text_width(label) + 2 * PADDING_DOTS, BUTTON_DOTS};
    add(list, (control){BUTTON, area, label, key, .is_lit = is_lit});
    corner->x += area.width + 2;
}

/* From the bottom right corner upward. */
static void add_panel(const viewer *self, control_list *list) {
    control *panel = &list->items[list->count++];
    box room = grown(self->screen.area, -MARGIN_DOTS - PADDING_DOTS);
    box row = {room.x + room.width - PANEL_DOTS, room.y + room.height - BUTTON_DOTS, PANEL_DOTS, 0};

    point corner = {row.x, row.y};
    bool is_material = self->selection.kind == MATERIAL;
    add_button(list, &corner, is_material ? "X Emits" : "X On", SDLK_x, selection_is_on(self));
    add_button(list, &corner, "T Tint", SDLK_t, false);
    if (!is_material)
        add_button(list, &corner, "Delete", SDLK_DELETE, false);

    row.height = PAD_DOTS;
    row.y -= PAD_DOTS + 2 * SPACE_DOTS;
    add(list, (control){TINT_PAD, .area = row});
    size_t dials = 0;
    while (selection_dial(self, dials))
        dials++;
    for (size_t i = dials; i-- > 0;) {
        row.height = TRACK_DOTS;
        row.y -= TRACK_DOTS + SPACE_DOTS;
        add(list, (control){SLIDER, row, .dial = selection_dial(self, i)});
        row.y -= LINE_DOTS;
    }
    lambert_light light;
    if (find_aimable(self, &light)) {
        row.y -= LINE_DOTS + SPACE_DOTS;
        add(list, (control){AIM_LINE, .area = row});
    }
    row.y -= LINE_DOTS + SPACE_DOTS;
    row.height = room.y + room.height - row.y;
    *panel = (control){PANEL, grown(row, PADDING_DOTS), .label = self->selection.section};
}

control_list controls_lay_out(const viewer *self) {
    control_list list = {0};
    point corner = {MARGIN_DOTS, MARGIN_DOTS};
    for (int i = 0; i < (int)SDL_arraysize(views); i++)
        add_button(&list, &corner, views[i].label, SDL_SCANCODE_TO_KEYCODE((SDL_SCANCODE_1 + i)),
                   self->show == views[i].show);
    add_button(&list, &corner, "H Keys", SDLK_h, self->shows_help);
    if (self->selection.kind != NOTHING)
        add_panel(self, &list);
    return list;
}

/* The topmost; or the count, if there is none. */
static size_t index_at(const control_list *list, point at) {
    for (size_t i = list->count; i-- > 0;)
        if (contains(grown(list->items[i].area, list->items[i].kind == SLIDER ? 3 : 1), at))
            return i;
    return list->count;
}

bool controls_cover(const viewer *self, point at) {
    control_list list = controls_lay_out(self);
    return index_at(&list, at) < list.count;
}

void controls_drag(viewer *self, size_t index) {
    control item = controls_lay_out(self).items[index];
    point share = {clamp((self->cursor.x - item.area.x) / item.area.width, 0, 1),
                   clamp((self->cursor.y - item.area.y) / item.area.height, 0, 1)};
    if (item.kind == SLIDER)
        dial_turn_to(self, item.dial, share.x);
    else if (item.kind == TINT_PAD)
        selection_set_tint(self, tint_at(share));
}

bool controls_press(viewer *self, size_t *index) {
    control_list list = controls_lay_out(self);
    *index = index_at(&list, self->cursor);
    control_kind kind = *index < list.count ? list.items[*index].kind : PANEL;
    if (kind == BUTTON)
        keys_press(self, list.items[*index].key);
    else if (kind != PANEL)
        controls_drag(self, *index);
    return kind == SLIDER || kind == TINT_PAD;
}

static void draw_labelled(const canvas *screen, box area, double top, const char *label, ink plate,
                          ink color) {
    canvas_fill(screen, area, plate);
    text_draw(screen, (point){area.x + PADDING_DOTS, area.y + top}, area.width - 2 * PADDING_DOTS,
              label, color);
}

static void draw_button(const viewer *self, const control *button) {
    bool is_hovered = self->has_cursor && contains(button->area, self->cursor);
    ink plate = button->is_lit ? INK_ACCENT : ink_faded(INK_CONTROL, is_hovered ? 1 : 0.85);
    ink color = button->is_lit ? INK_DARK : is_hovered ? INK_ACCENT : INK_TEXT;
    draw_labelled(&self->screen, button->area, 2, button->label, plate, color);
}

static void draw_slider(const viewer *self, const control *slider) {
    const canvas *screen = &self->screen;
    box area = slider->area;
    phrase label = dial_label(self, slider->dial), reading = dial_reading(self, slider->dial);
    double top = area.y - LINE_DOTS, width = text_width(reading.text);
    text_draw(screen, (point){area.x, top}, area.width - width, label.text, INK_FAINT);
    text_draw(screen, (point){area.x + area.width - width, top}, width, reading.text, INK_TEXT);

    double filled = dial_position(self, slider->dial) * area.width;
    canvas_fill(screen, (box){area.x, area.y + 3, area.width, 3}, INK_CONTROL);
    canvas_fill(screen, (box){area.x, area.y + 3, filled, 3}, INK_ACCENT);
    canvas_fill(screen, (box){area.x + filled - 1.5, area.y, 3, area.height}, INK_TEXT);
}

static void draw_tint_pad(const viewer *self, box area) {
    const double cell = 2;
    for (int row = 0; row * cell < area.height; row++)
        for (int column = 0; column * cell < area.width; column++) {
            point share = {(column + 0.5) * cell / area.width, (row + 0.5) * cell / area.height};
            canvas_fill(&self->screen,
                        (box){area.x + column * cell, area.y + row * cell, cell, cell},
                        ink_of(tint_at(share)));
        }
    point share = tint_place(selection_tint(self));
    point at = {area.x + share.x * area.width, area.y + share.y * area.height};
    canvas_ring(&self->screen, at, 1.5, 4, INK_DARK);
    canvas_ring(&self->screen, at, 2.3, 3.3, INK_TEXT);
}

static void draw_aim(const viewer *self, box area) {
    lambert_light light;
    find_aimable(self, &light);
    phrase turn = phrase_of(", turn %ld", lround(turn_of(self, &light) / DEGREE + 360) % 360);
    phrase angles = phrase_of("Tilt %.0f%s degrees", tilt_of(self, &light) / DEGREE,
                              is_luminaire(&light) ? turn.text : "");
    text_draw(&self->screen, (point){area.x, area.y}, area.width, angles.text, INK_FAINT);
}

void controls_draw(const viewer *self) {
    control_list list = controls_lay_out(self);
    for (const control *item = list.items; item < list.items + list.count; item++) {
        if (item->kind == PANEL)
            draw_labelled(&self->screen, item->area, PADDING_DOTS, item->label, INK_PLATE,
                          INK_ACCENT);
        else if (item->kind == BUTTON)
            draw_button(self, item);
        else if (item->kind == SLIDER)
            draw_slider(self, item);
        else if (item->kind == AIM_LINE)
            draw_aim(self, item->area);
        else
            draw_tint_pad(self, item->area);
    }
}
