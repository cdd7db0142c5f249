/* The operation of blinds, after IES LM-83: in each step, groups close until at most 2 % of a
 * grid's area is sunlit.
 *
 * Each state of the blinds is a model with coefficients of its own. Groups that light no grid in
 * common do not affect each other, so one state serves all the rooms of a building. */
#ifndef ANNUAL_BLINDS_H
#define ANNUAL_BLINDS_H

#include "annual/hours.h"

/* Rarer states give way to one that closes more. */
enum { MAX_BLIND_STATES = 16 };

typedef struct blind_schedule {
    size_t state_count;             /* state 0 has all open */
    bool *closed[MAX_BLIND_STATES]; /* by group */
    uint8_t *states;                /* by grid and lit step; NULL if none ever closes */
    double *closed_hours;           /* by group, among the occupied ones */
} blind_schedule;

/* `open` are the coefficients without blinds. */
lambert_status blinds_operate(job *j, const year_skies *skies, const daylight_coefficients *open,
                              arena *memory, blind_schedule *schedule);

#endif
