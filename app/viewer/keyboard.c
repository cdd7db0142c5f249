/* Key bindings. One table drives both the keys and the help that lists them. */
#include "app/viewer/input.h"

#include "app/viewer/navigation.h"
#include "app/viewer/selection.h"

static const double EXPOSURE_STEP_STOPS = 0.5, MAX_EXTRA_STOPS = 20;
enum { MAX_BOUNCES = 999 };

static void set_flight_key(viewer *self, int direction, bool is_down) {
    self->flight_keys =
        is_down ? self->flight_keys | 1U << direction : self->flight_keys & ~(1U << direction);
}

static void step_camera(viewer *self, int step) {
    viewer_use_camera(self, self->camera + (size_t)step);
    viewer_notify(self, "Camera: %s", section_name(self->camera_section));
}

static void choose_view(viewer *self, int show) {
    if (self->show != (lambert_show)show)
        viewer_change(self);
    self->show = (lambert_show)show;
}

static void step_exposure(viewer *self, int steps) {
    self->extra_stops =
        clamp(self->extra_stops + steps * EXPOSURE_STEP_STOPS, -MAX_EXTRA_STOPS, MAX_EXTRA_STOPS);
    viewer_change(self);
}

static void reset_exposure(viewer *self) {
    self->extra_stops = 0;
    self->holds_exposure = false;
    viewer_change(self);
}

static void toggle_pause(viewer *self) {
    self->is_paused = !self->is_paused;
    self->bounces = 0;
    viewer_change(self);
}

static void step_bounces(viewer *self, int steps) {
    self->bounces = self->is_paused ? SDL_clamp(self->bounces + steps, 0, MAX_BOUNCES) : 0;
    self->is_paused = true;
    viewer_change(self);
}

static void trace_patch(viewer *self) {
    bool was_tracing = self->is_tracing;
    self->is_tracing =
        self->has_cursor && picture_pick(&self->picture, self->cursor, &self->traced);
    self->traced.material = ""; /* the name would not outlive the frame */
    if (self->is_tracing || was_tracing)
        viewer_change(self);
    else
        viewer_notify(self, "Point at a surface to see what it gathers from");
}

static void escape(viewer *self) {
    if (self->shows_help) {
        self->shows_help = false;
    } else if (self->is_tracing) {
        self->is_tracing = false;
        viewer_change(self);
    } else if (self->year.is_shown && self->selection.kind == NOTHING) {
        year_hide(self);
    } else {
        selection_clear(self);
    }
}

static void step_history(viewer *self, int direction) {
    if (history_step(&self->history, direction))
        viewer_sync_scene(self);
    else
        viewer_notify(self, "Nothing to %s", direction < 0 ? "undo" : "redo");
}

static void reload(viewer *self) {
    watcher_load_now(&self->watcher);
}

static void take_screenshot(viewer *self) {
    self->wants_screenshot = true;
}

static void toggle_overlay(viewer *self) {
    self->hides_overlay = !self->hides_overlay;
}

static void toggle_grids(viewer *self) {
    if (!viewer_can_show_grids(self))
        return;
    self->hides_grids = !self->hides_grids;
    year_hide(self);
    viewer_change(self);
}

static void toggle_help(viewer *self) {
    self->shows_help = !self->shows_help;
}

/* clang-format off */
#define KEY(name, argument) {SDLK_##name, argument}
#define SCANCODE(name, argument) {SDL_SCANCODE_TO_KEYCODE(SDL_SCANCODE_##name), argument}

const binding bindings[] = {
    {"Drag", .help = "Orbit"},
    {"Right drag", .help = "Pan"},
    {"Wheel", .help = "Zoom to the cursor"},
    {"W A S D", "Fly; Shift is faster", .hold = set_flight_key,
     .triggers = {SCANCODE(W, FORWARD), SCANCODE(A, LEFTWARD), SCANCODE(S, BACKWARD), SCANCODE(D, RIGHTWARD)}},
    {"Q E", "Fly down, up", .hold = set_flight_key, .triggers = {SCANCODE(Q, DOWNWARD), SCANCODE(E, UPWARD)}},
    {"F", "Frame the scene", frame_scene, .triggers = {KEY(f, 0)}},
    {"G", "Go to the light", go_to_light, .triggers = {KEY(g, 0)}},
    {"C", "Next camera", .choose = step_camera, .triggers = {KEY(c, 1)}},
    {"Home", "Back to the camera", .choose = step_camera, .triggers = {KEY(HOME, 0)}},
    {"1 to 5", "Choose the view", .choose = choose_view,
     .triggers = {SCANCODE(1, LAMBERT_SHOW_LIT), SCANCODE(2, LAMBERT_SHOW_DIRECT),
                  SCANCODE(3, LAMBERT_SHOW_INDIRECT), SCANCODE(4, LAMBERT_SHOW_ILLUMINANCE),
                  SCANCODE(5, LAMBERT_SHOW_PATCHES)}},
    {"- +", "Exposure down, up", .choose = step_exposure, .repeats = true,
     .triggers = {KEY(MINUS, -1), KEY(KP_MINUS, -1), KEY(PLUS, 1), KEY(KP_PLUS, 1), KEY(EQUALS, 1)}},
    {"0", "Automatic exposure", reset_exposure, .triggers = {SCANCODE(0, 0)}},
    {"Space", "Pause the bounces", toggle_pause, .triggers = {KEY(SPACE, 0)}},
    {"Left Right", "One bounce less, more", .choose = step_bounces, .repeats = true,
     .triggers = {KEY(LEFT, -1), KEY(RIGHT, 1)}},
    {"P", "Trace a patch", trace_patch, .triggers = {KEY(p, 0)}},
    {"V", "Hide the sensor grids", toggle_grids, .triggers = {KEY(v, 0)}},
    {"Y", "Next metric of the year", year_step_map, .triggers = {KEY(y, 0)}},
    {"I", "Hide the overlay", toggle_overlay, .triggers = {KEY(i, 0)}},
    {"H", "List the keys", toggle_help, .triggers = {KEY(h, 0), KEY(F1, 0)}},

    {"Click", .help = "Select"},
    {"Drag a light", .help = "Move it; Shift lifts"},
    {"Ctrl+drag", .help = "Aim a light"},
    {"[ ]", "Turn a luminaire", .choose = step_turn, .repeats = true,
     .triggers = {SCANCODE(LEFTBRACKET, 1), SCANCODE(RIGHTBRACKET, -1)}},
    {"Tab", "Select the next light", select_next_source, .triggers = {KEY(TAB, 0)}},
    {"Up Down", "Brighter, dimmer", .choose = selection_brighten, .repeats = true,
     .triggers = {KEY(UP, 1), KEY(DOWN, -1)}},
    {"T", "Next tint", selection_next_tint, .triggers = {KEY(t, 0)}},
    {"X", "Switch off or on", selection_switch, .triggers = {KEY(x, 0)}},
    {"L", "Add a lamp here", add_lamp, .triggers = {KEY(l, 0)}},
    {"U", "Add or select the sun", add_sun, .triggers = {KEY(u, 0)}},
    {", .", "Earlier, later in the day", .choose = clock_step, .repeats = true,
     .triggers = {KEY(COMMA, -1), KEY(PERIOD, 1)}},
    {"Delete", "Delete the light", delete_selection, .triggers = {KEY(DELETE, 0), KEY(BACKSPACE, 0)}},
    {"Esc", "Close or deselect", escape, .triggers = {KEY(ESCAPE, 0)}},
    {"Ctrl+Z", "Undo", .choose = step_history, .needs_control = true, .repeats = true,
     .triggers = {KEY(z, -1)}},
    {"Ctrl+Y", "Redo", .choose = step_history, .needs_control = true, .repeats = true,
     .triggers = {KEY(y, 1)}},
    {"Ctrl+S", "Save a new scene file", save_scene, .needs_control = true, .triggers = {KEY(s, 0)}},
    {"F12", "Save a screenshot", take_screenshot, .triggers = {KEY(F12, 0)}},
    {"F5", "Reload the scene", reload, .triggers = {KEY(F5, 0)}},
    {"Ctrl+Q", "Quit", ask_to_quit, .needs_control = true, .triggers = {KEY(q, 0)}},
};
/* clang-format on */

const size_t binding_count = SDL_arraysize(bindings);

static const trigger *find_trigger(const binding *row, const SDL_Keysym *key) {
    for (size_t i = 0; i < SDL_arraysize(row->triggers) && row->triggers[i].key; i++)
        if (row->triggers[i].key == key->sym ||
            row->triggers[i].key == (SDL_Keycode)SDL_SCANCODE_TO_KEYCODE(key->scancode))
            return &row->triggers[i];
    return NULL;
}

static void run_binding(viewer *self, const binding *row, int argument, bool is_repeat) {
    if (is_repeat && !row->repeats)
        return;
    if (!is_repeat)
        self->history.is_open = false;
    self->needs_drawing = true;
    if (row->press)
        row->press(self);
    else
        row->choose(self, argument);
}

void keys_handle(viewer *self, const SDL_KeyboardEvent *event) {
    bool is_down = event->type == SDL_KEYDOWN;
    bool has_control = event->keysym.mod & (KMOD_CTRL | KMOD_GUI);
    for (const binding *row = bindings; row < bindings + binding_count; row++) {
        const trigger *found = find_trigger(row, &event->keysym);
        if (!found || (is_down ? row->needs_control != has_control : !row->hold))
            continue;
        if (row->hold)
            row->hold(self, found->argument, is_down);
        else
            run_binding(self, row, found->argument, event->repeat);
        return;
    }
}

void keys_press(viewer *self, SDL_Keycode key) {
    keys_handle(self, &(SDL_KeyboardEvent){.type = SDL_KEYDOWN, .keysym.sym = key});
}
