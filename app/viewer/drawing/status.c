#include "app/viewer/drawing/status.h"

#include "app/viewer/drawing/controls.h"
#include "app/viewer/moving/navigation.h"

enum { MAX_STATUS_LINES = 8 };

static phrase activity(const viewer *self) {
    if (self->files.is_loading)
        return phrase_of("Loading the scene");
    if (*self->engine.stage)
        return phrase_of("Working: %s", self->engine.stage);
    if (viewer_is_at_rest(self))
        return phrase_of(self->engine.status ? "Stopped" : "Done");
    if (!self->picture.frame)
        return phrase_of("Starting; a first run takes longer");
    return phrase_of(self->pace.is_moving ? "Following" : "Refining");
}

static phrase solution(const lambert_stats *stats) {
    phrase patches = phrase_of_count((double)stats->patches);
    if (stats->sweeps == 0)
        return phrase_of("%s patches, no bounces", patches.text);
    return phrase_of("%s patches, residual %s %%", patches.text,
                     phrase_of_amount(100 * stats->residual).text);
}

static phrase rates(const viewer *self) {
    return phrase_of("%.0f frames/s, %s interactions/s", tally_rate(self->pace.recent),
                     phrase_of_count(self->engine.stats.interactions_per_second).text);
}

static phrase exposure(const viewer *self) {
    phrase stops =
        self->extra_stops != 0 ? phrase_of(" %+g", self->extra_stops) : phrase_of("%s", "");
    if (scene_has(viewer_scene(self), self->camera_section, "white"))
        return phrase_of("Exposure: the camera's white%s", stops.text);
    if (!viewer_holds_exposure(self))
        return phrase_of("Exposure: automatic%s", stops.text);
    return phrase_of("Exposure: held%s%s", stops.text, self->is_paused ? "" : "; 0 frees it");
}

static phrase gathered(const lambert_frame *frame) {
    double lux = 0;
    for (size_t i = 0; i < frame->link_count; i++)
        lux += frame->links[i].lux;
    return phrase_of("%zu links bring %s lx; Esc hides", frame->link_count,
                     phrase_of_amount(lux).text);
}

typedef struct status_line {
    phrase words;
    ink color;
} status_line;

static size_t write_status(const viewer *self, status_line lines[MAX_STATUS_LINES]) {
    size_t count = 0;
    if (*self->engine.device.name)
        lines[count++] = (status_line){phrase_of("%s", self->engine.device.name), INK_FAINT};
    if (self->picture.frame) {
        lines[count++] = (status_line){solution(&self->engine.stats), INK_FAINT};
        lines[count++] = (status_line){rates(self), INK_FAINT};
    }
    lines[count++] =
        (status_line){exposure(self), viewer_holds_exposure(self) ? INK_ACCENT : INK_FAINT};
    if (self->is_paused)
        lines[count++] =
            (status_line){phrase_of("Paused at bounce %d; Right steps", self->bounces), INK_ACCENT};
    if (self->is_tracing && self->picture.frame)
        lines[count++] = (status_line){gathered(self->picture.frame), INK_ACCENT};
    if (is_shut_out(self))
        lines[count++] =
            (status_line){phrase_of("It is dark here; G goes to the light"), INK_ACCENT};
    else if (self->picture.frame && survey_of(&self->picture, self->up).is_dark)
        lines[count++] = (status_line){phrase_of("It is dark here; L adds a lamp"), INK_ACCENT};
    lines[count++] = (status_line){activity(self), INK_TEXT};
    return count;
}

static box plate_for(size_t lines) {
    box inside = {MARGIN_DOTS + PADDING_DOTS, MARGIN_DOTS + BUTTON_DOTS + 2 + PADDING_DOTS,
                  STATUS_DOTS, (double)lines * LINE_DOTS - 1};
    return grown(inside, PADDING_DOTS);
}

box status_area(const viewer *self) {
    status_line lines[MAX_STATUS_LINES];
    return plate_for(write_status(self, lines));
}

void status_draw(const viewer *self) {
    status_line lines[MAX_STATUS_LINES];
    size_t count = write_status(self, lines);
    box plate = plate_for(count), inside = grown(plate, -PADDING_DOTS);
    canvas_fill(&self->screen, plate, INK_PLATE);
    for (size_t i = 0; i < count; i++)
        text_draw(&self->screen, (point){inside.x, inside.y + (double)i * LINE_DOTS}, inside.width,
                  lines[i].words.text, lines[i].color);
    if (*self->engine.stage)
        canvas_fill(&self->screen,
                    (box){plate.x, plate.y + plate.height - 2,
                          plate.width * clamp(self->engine.fraction, 0, 1), 2},
                    INK_ACCENT);
}
