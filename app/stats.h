/* The file that --stats asks for. */
#ifndef APP_STATS_H
#define APP_STATS_H

#include "app/job.h"

lambert_status write_stats(const job *task, const char *path, lambert_error *error);

#endif
