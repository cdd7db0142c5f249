/* An immediate-mode GUI: the overlay's buttons, and the selection's sliders and tints. */
#include "app/viewer/overlay.h"

#include "app/viewer/input.h"

/* ---- The tint picker ---- */

/* One channel of the tint at a position. Hues are in sixths of the circle: red is 0, green 2 and
 * blue 4. The picker is linear in the channels' square roots, so that equal steps look equal. */
static double channel_at(point at, double own_hue) {
    double distance = fabs(remainder(6 * at.x - own_hue, 6));
    return pow(1 - at.y * clamp(distance - 1, 0, 1), 2);
}

vec3 tint_at(point at) {
    return (vec3){channel_at(at, 0), channel_at(at, 2), channel_at(at, 4)};
}

point tint_position(vec3 tint) {
    double red = sqrt(tint.x), green = sqrt(tint.y), blue = sqrt(tint.z);
    double saturation = 1 - fmin(red, fmin(green, blue));
    if (saturation <= 0)
        return (point){0.5, 0};
    double hue = red >= green && red >= blue ? 6 + (green - blue) / saturation
                 : green >= blue             ? 2 + (blue - red) / saturation
                                             : 4 + (red - green) / saturation;
    return (point){fmod(hue, 6) / 6, saturation};
}

/* ---- Layout, input and drawing ---- */

enum { TRACK_DOTS = 9, PICKER_DOTS = 26, SPACE_DOTS = 3 };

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

/* Adds a button at `corner`, and moves `corner` past it. */
static void add_button(control_list *list, point *corner, const char *label, SDL_Keycode key,
                       bool is_active) {
    rect area = {corner->x, corner->y, text_width(label) + 2 * PADDING_DOTS, BUTTON_DOTS};
    add(list, (control){BUTTON, area, label, key, .is_active = is_active});
    corner->x += area.width + 2;
}

/* Lays out the selection's panel, from the bottom right corner upward. */
static void add_panel(const viewer *self, control_list *list) {
    control *panel = &list->items[list->count++];
    rect room = rect_inflate(self->screen.area, -MARGIN_DOTS - PADDING_DOTS);
    rect row = {room.x + room.width - PANEL_DOTS, room.y + room.height - BUTTON_DOTS, PANEL_DOTS,
                0};

    point corner = {row.x, row.y};
    bool is_material = self->selection.kind == MATERIAL;
    if (selection_has_switch(self))
        add_button(list, &corner, is_material ? "X Emits" : "X On", SDLK_x, selection_is_on(self));
    add_button(list, &corner, "T Tint", SDLK_t, false);
    if (!is_material)
        add_button(list, &corner, "Delete", SDLK_DELETE, false);

    row.height = PICKER_DOTS;
    row.y -= PICKER_DOTS + 2 * SPACE_DOTS;
    add(list, (control){TINT_PICKER, .area = row});
    size_t slider_count = 0;
    while (selection_slider(self, slider_count))
        slider_count++;
    for (size_t i = slider_count; i-- > 0;) {
        row.height = TRACK_DOTS;
        row.y -= TRACK_DOTS + SPACE_DOTS;
        add(list, (control){SLIDER, row, .slider = selection_slider(self, i)});
        row.y -= LINE_DOTS;
    }
    lambert_light light;
    if (find_aimable(self, &light)) {
        row.y -= LINE_DOTS + SPACE_DOTS;
        add(list, (control){AIM_LABEL, .area = row});
    }
    row.y -= LINE_DOTS + SPACE_DOTS;
    row.height = room.y + room.height - row.y;
    *panel = (control){PANEL, rect_inflate(row, PADDING_DOTS), .label = self->selection.section};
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

/* The index of the topmost control at a point; the list's count if there is none. */
static size_t index_at(const control_list *list, point at) {
    for (size_t i = list->count; i-- > 0;)
        if (rect_contains(rect_inflate(list->items[i].area, list->items[i].kind == SLIDER ? 3 : 1),
                          at))
            return i;
    return list->count;
}

bool controls_contain(const viewer *self, point at) {
    control_list list = controls_lay_out(self);
    return index_at(&list, at) < list.count;
}

void controls_drag(viewer *self, size_t index) {
    control item = controls_lay_out(self).items[index];
    point fraction = {clamp((self->cursor.x - item.area.x) / item.area.width, 0, 1),
                      clamp((self->cursor.y - item.area.y) / item.area.height, 0, 1)};
    if (item.kind == SLIDER)
        slider_set_position(self, item.slider, fraction.x);
    else if (item.kind == TINT_PICKER)
        selection_set_tint(self, tint_at(fraction));
}

bool controls_press(viewer *self, size_t *index) {
    control_list list = controls_lay_out(self);
    *index = index_at(&list, self->cursor);
    control_kind kind = *index < list.count ? list.items[*index].kind : PANEL;
    if (kind == BUTTON)
        keys_press(self, list.items[*index].key);
    else if (kind != PANEL)
        controls_drag(self, *index);
    return kind == SLIDER || kind == TINT_PICKER;
}

static void draw_label(const canvas *screen, rect area, double top, const char *label,
                       argb background, argb color) {
    canvas_fill(screen, area, background);
    text_draw(screen, (point){area.x + PADDING_DOTS, area.y + top}, area.width - 2 * PADDING_DOTS,
              label, color);
}

static void draw_button(const viewer *self, const control *button) {
    bool is_hovered = self->has_cursor && rect_contains(button->area, self->cursor);
    argb background =
        button->is_active ? COLOR_ACCENT : argb_fade(COLOR_CONTROL, is_hovered ? 1 : 0.85);
    argb color = button->is_active ? COLOR_DARK : is_hovered ? COLOR_ACCENT : COLOR_TEXT;
    draw_label(&self->screen, button->area, 2, button->label, background, color);
}

static void draw_slider(const viewer *self, const control *item) {
    const canvas *screen = &self->screen;
    rect area = item->area;
    short_string label = slider_label(self, item->slider),
                 reading = slider_reading(self, item->slider);
    double top = area.y - LINE_DOTS, width = text_width(reading.text);
    text_draw(screen, (point){area.x, top}, area.width - width, label.text, COLOR_FAINT);
    text_draw(screen, (point){area.x + area.width - width, top}, width, reading.text, COLOR_TEXT);

    double filled = slider_position(self, item->slider) * area.width;
    canvas_fill(screen, (rect){area.x, area.y + 3, area.width, 3}, COLOR_CONTROL);
    canvas_fill(screen, (rect){area.x, area.y + 3, filled, 3}, COLOR_ACCENT);
    canvas_fill(screen, (rect){area.x + filled - 1.5, area.y, 3, area.height}, COLOR_TEXT);
}

static void draw_tint_picker(const viewer *self, rect area) {
    const double cell = 2;
    for (int row = 0; row * cell < area.height; row++)
        for (int column = 0; column * cell < area.width; column++) {
            point fraction = {(column + 0.5) * cell / area.width, (row + 0.5) * cell / area.height};
            canvas_fill(&self->screen,
                        (rect){area.x + column * cell, area.y + row * cell, cell, cell},
                        argb_from_linear(tint_at(fraction)));
        }
    point fraction = tint_position(selection_tint(self));
    point at = {area.x + fraction.x * area.width, area.y + fraction.y * area.height};
    canvas_ring(&self->screen, at, 1.5, 4, COLOR_DARK);
    canvas_ring(&self->screen, at, 2.3, 3.3, COLOR_TEXT);
}

static void draw_aim(const viewer *self, rect area) {
    lambert_light light;
    find_aimable(self, &light);
    short_string turn =
        string_format(", turn %ld", lround(turn_of(self, &light) / DEGREE + 360) % 360);
    short_string angles = string_format("Tilt %.0f%s degrees", tilt_of(self, &light) / DEGREE,
                                        is_luminaire(&light) ? turn.text : "");
    text_draw(&self->screen, (point){area.x, area.y}, area.width, angles.text, COLOR_FAINT);
}

void controls_draw(const viewer *self) {
    control_list list = controls_lay_out(self);
    for (const control *item = list.items; item < list.items + list.count; item++) {
        if (item->kind == PANEL)
            draw_label(&self->screen, item->area, PADDING_DOTS, item->label, COLOR_BACKGROUND,
                       COLOR_ACCENT);
        else if (item->kind == BUTTON)
            draw_button(self, item);
        else if (item->kind == SLIDER)
            draw_slider(self, item);
        else if (item->kind == AIM_LABEL)
            draw_aim(self, item->area);
        else
            draw_tint_picker(self, item->area);
    }
}
