/* lambert devices: what --device can choose from. */
#include <stdlib.h>

#include "app/command.h"
#include "app/json.h"

static double gibibytes(uint64_t bytes) {
    return (double)bytes / (1 << 30);
}

static void print_device(const lambert_device_info *device) {
    printf("%u: ", device->number);
    print_text(stdout, device->name);
    printf("%s\n   %s, %u compute units, %.1f GiB of memory, %.1f GiB in one buffer\n   ",
           device->is_default ? " (default)" : "", device->type, device->compute_units,
           gibibytes(device->memory_bytes), gibibytes(device->max_buffer_bytes));
    print_text(stdout, device->platform);
    printf(", driver ");
    print_text(stdout, device->driver);
    putchar('\n');
}

static bool add_device(cJSON *list, const lambert_device_info *device) {
    cJSON *entry = cJSON_CreateObject();
    return cJSON_AddItemToArray(list, entry) &&
           cJSON_AddNumberToObject(entry, "number", device->number) &&
           json_add_text(entry, "name", device->name) &&
           cJSON_AddStringToObject(entry, "type", device->type) &&
           json_add_text(entry, "platform", device->platform) &&
           json_add_text(entry, "driver", device->driver) &&
           cJSON_AddNumberToObject(entry, "compute_units", device->compute_units) &&
           cJSON_AddNumberToObject(entry, "memory_bytes", (double)device->memory_bytes) &&
           cJSON_AddNumberToObject(entry, "max_buffer_bytes", (double)device->max_buffer_bytes) &&
           cJSON_AddBoolToObject(entry, "default", device->is_default);
}

static lambert_status print_devices(const lambert_device_info *devices, size_t count, bool as_json,
                                    lambert_error *error) {
    if (!as_json) {
        for (size_t i = 0; i < count; i++)
            print_device(&devices[i]);
        return LAMBERT_OK;
    }
    cJSON *list = cJSON_CreateArray();
    bool complete = list != NULL;
    for (size_t i = 0; i < count && complete; i++)
        complete = add_device(list, &devices[i]);
    return json_finish(list, complete, NULL, error);
}

static lambert_status list_devices(bool as_json, lambert_error *error) {
    size_t capacity, count;
    TRY(lambert_device_list(NULL, 0, &capacity, error));
    lambert_device_info *devices = calloc(capacity, sizeof *devices);
    if (!devices)
        return OUT_OF_MEMORY(error);
    lambert_status status = lambert_device_list(devices, capacity, &count, error);
    if (status == LAMBERT_OK)
        status = print_devices(devices, count < capacity ? count : capacity, as_json, error);
    free(devices);
    return status;
}

static exit_status run(const arguments *args) {
    lambert_error error;
    return report(list_devices(flag_value(args, &json_flag) != NULL, &error), &error);
}

const command devices_command = {
    .name = "devices",
    .summary = "List the OpenCL devices and mark the default.",
    .flags = (const flag *const[]){&json_flag, &quiet_flag, NULL},
    .run = run,
};
