#include "app/stats.h"

#include "app/json.h"

static bool add_totals(cJSON *document, const lambert_stats *stats) {
    return cJSON_AddNumberToObject(document, "triangles", (double)stats->triangles) &&
           cJSON_AddNumberToObject(document, "patches", (double)stats->patches) &&
           cJSON_AddNumberToObject(document, "links", (double)stats->links) &&
           cJSON_AddNumberToObject(document, "sweeps", (double)stats->sweeps) &&
           cJSON_AddNumberToObject(document, "probes", (double)stats->probes) &&
           cJSON_AddNumberToObject(document, "residual", stats->residual) &&
           cJSON_AddNumberToObject(document, "interactions_per_second",
                                   stats->interactions_per_second) &&
           cJSON_AddNumberToObject(document, "device_bytes", (double)stats->device_bytes) &&
           cJSON_AddNumberToObject(document, "link_bytes", (double)stats->link_bytes);
}

static bool add_stages(cJSON *document, const job *task, const lambert_stats *stats) {
    cJSON *seconds = cJSON_AddObjectToObject(document, "seconds");
    cJSON *rays = cJSON_AddObjectToObject(document, "rays");
    bool added = rays && cJSON_AddNumberToObject(seconds, "load", task->load_seconds);
    for (size_t i = 0; i < stats->stage_count && added; i++) {
        const lambert_stage *stage = &stats->stages[i];
        added = cJSON_AddNumberToObject(seconds, stage->name, stage->seconds) &&
                cJSON_AddNumberToObject(rays, stage->name, (double)stage->rays);
    }
    return added && cJSON_AddNumberToObject(seconds, "write", task->write_seconds) &&
           cJSON_AddNumberToObject(seconds, "total", task->total_seconds);
}

lambert_status write_stats(const job *task, const char *path, lambert_error *error) {
    const figures *done = &task->figures;
    cJSON *document = cJSON_CreateObject();
    bool complete = json_add_text(document, "device", done->device.name) &&
                    add_totals(document, &done->stats) && add_stages(document, task, &done->stats);
    if (complete && done->has_frames)
        complete = cJSON_AddNumberToObject(document, "frames_per_second", done->frames_per_second);
    if (complete && done->has_closure)
        complete = cJSON_AddNumberToObject(document, "row_error_mean", done->closure.mean) &&
                   cJSON_AddNumberToObject(document, "row_error_worst", done->closure.worst);
    if (complete && done->has_balance)
        complete =
            cJSON_AddNumberToObject(document, "lost_w", done->balance.lost_w) &&
            cJSON_AddNumberToObject(document, "gained_w", done->balance.gained_w) &&
            cJSON_AddNumberToObject(document, "to_surroundings_w", done->balance.to_surroundings_w);
    return json_finish(document, complete, path, error);
}
