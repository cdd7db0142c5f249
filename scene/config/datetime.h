/* A date and time of day with its offset from UTC, in the manner of ISO 8601. */
#ifndef SCENE_CONFIG_DATETIME_H
#define SCENE_CONFIG_DATETIME_H

#include <stddef.h>

typedef struct datetime {
    double utc_s;    /* since 1970 began, without leap seconds; to a millisecond */
    double offset_s; /* by which the local clock is ahead of UTC */
} datetime;

/* Returns NULL on success, else the end of an error message: "" if the whole form is wrong. */
const char *datetime_parse(const char *text, datetime *when);

/* Writes a text that datetime_parse reads back exactly. */
void datetime_format(datetime when, char *text, size_t size);

#endif
