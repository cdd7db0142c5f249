#include "app/viewer/editing/clock.h"

#include <time.h>

#include "app/viewer/editing/selection.h"

enum { MINUTE_S = 60, DAY_S = 86400, DIAL_STEP_S = 5 * MINUTE_S, KEY_STEP_S = 15 * MINUTE_S };

bool has_clock(const viewer *self) {
    return scene_has(viewer_scene(self), "sun", "time");
}

/* What the local clock shows, as seconds since 1970. */
static double local_seconds(const viewer *self) {
    vec3 time = scene_get(viewer_scene(self), "sun", "time");
    return floor(time.x + time.y);
}

static struct tm calendar_of(double local_s) {
    struct tm date = {0};
    gmtime_r(&(time_t){(time_t)local_s}, &date);
    return date;
}

static phrase offset_of(const viewer *self) {
    int minutes = (int)scene_get(viewer_scene(self), "sun", "time").y / MINUTE_S;
    return phrase_of("%c%02d:%02d", minutes < 0 ? '-' : '+', abs(minutes) / 60, abs(minutes) % 60);
}

static void set_clock(viewer *self, double local_s) {
    struct tm t = calendar_of(local_s);
    edits list = {0};
    edits_add(&list, "sun.time=%04d-%02d-%02dT%02d:%02d:%02d%s", t.tm_year + 1900, t.tm_mon + 1,
              t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, offset_of(self).text);
    viewer_edit(self, &list);
}

/* A hand stands at `now` steps of `step_s` seconds, of at most `last`. */
typedef struct face {
    double now, last, step_s;
} face;

static face face_of(const viewer *self, clock_hand hand) {
    double now_s = local_seconds(self);
    if (hand == TIME_OF_DAY)
        return (face){(now_s - DAY_S * floor(now_s / DAY_S)) / DIAL_STEP_S,
                      (double)DAY_S / DIAL_STEP_S - 1, DIAL_STEP_S};
    int day = calendar_of(now_s).tm_yday;
    bool is_leap_year = calendar_of(now_s + (365.0 - day) * DAY_S).tm_yday == 365;
    return (face){day, is_leap_year ? 365 : 364, DAY_S};
}

double clock_position(const viewer *self, clock_hand hand) {
    face f = face_of(self, hand);
    return fmin(f.now / f.last, 1);
}

void clock_turn_to(viewer *self, clock_hand hand, double position) {
    face f = face_of(self, hand);
    set_clock(self, local_seconds(self) + round((round(position * f.last) - f.now) * f.step_s));
}

phrase clock_reading(const viewer *self, clock_hand hand) {
    struct tm t = calendar_of(local_seconds(self));
    if (hand == TIME_OF_DAY)
        return phrase_of("%02d:%02d UTC%s", t.tm_hour, t.tm_min, offset_of(self).text);
    phrase date = {""};
    strftime(date.text, sizeof date.text, "%d %b %Y", &t);
    return date;
}

void clock_step(viewer *self, int steps) {
    if (!has_clock(self)) {
        viewer_say(self, "This needs a sun with latitude, longitude and time");
        return;
    }
    select_sun(self);
    set_clock(self, local_seconds(self) + steps * KEY_STEP_S);
}
