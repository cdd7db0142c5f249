/* A date and time of day with its offset from UTC, in the manner of ISO 8601. */
#ifndef SCENE_CONFIG_DATETIME_H
#define SCENE_CONFIG_DATETIME_H

#include <stddef.h>

typedef struct datetime {
    double utc_s;    /* since 1970 began, without leap seconds; to a millisecond */
    double offset_s; /* by which the clock that told it runs ahead of UTC */
} datetime;

/* NULL, or the end of a sentence that says what is wrong: "" if the whole form is. */
const char *datetime_parse(const char *text, datetime *when);

/* Writes what datetime_parse reads back to the bit. */
void datetime_format(datetime when, char *text, size_t size);

#endif
