/* What the commands for view factors and heat have in common. */
#ifndef APP_THERMAL_H
#define APP_THERMAL_H

#include "app/job.h"

extern const flag surface_kind_flag;

/* What that flag asks for; without it faces if the scene has a .vs3 file, else materials. */
lambert_grouping chosen_grouping(const job *task);

/* Opens the device, solves the job's heat on it and reports the balance. */
lambert_status job_solve_heat(job *task, bool only_sky_view, lambert_error *error);

#endif
