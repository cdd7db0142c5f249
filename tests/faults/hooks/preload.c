/* Loaded into the program, to bring it to a fault at an exact point. FAULT_AT names the point and
 * FAULT_SKIPS how often to pass it first. There the disk fills up if the point is "full"; at any
 * other the program prints "paused" and waits for its end. The driver's own calls pass. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/device/opencl.h"
#include "tests/faults/hooks/hooks.h"

void find_next(const char *name, void *function) {
    void *found = dlsym(RTLD_NEXT, name);
    memcpy(function, &found, sizeof found);
}

static bool is_fault_point(const char *point, const void *caller) {
    static _Atomic long passes;
    const char *chosen = getenv("FAULT_AT"), *skips = getenv("FAULT_SKIPS");
    Dl_info module;
    return chosen && strcmp(chosen, point) == 0 && dladdr(caller, &module) &&
           strstr(basename(module.dli_fname), "lambert") &&
           passes++ >= (skips ? strtol(skips, NULL, 10) : 0);
}

static void pause_at(const char *point, const void *caller) {
    if (!is_fault_point(point, caller))
        return;
    fputs("paused\n", stderr);
    for (;;)
        pause();
}

FILE *fopen(const char *filename, const char *modes) {
    FIND_REAL(fopen);
    pause_at("loading", CALLER);
    return real(filename, modes);
}

/* Pauses after the build, when the compiler has installed its handlers. */
cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data) {
    FIND_REAL(clBuildProgram);
    cl_int code = real(program, num_devices, device_list, options, pfn_notify, user_data);
    pause_at("compiling", CALLER);
    return code;
}

cl_int clFlush(cl_command_queue command_queue) {
    FIND_REAL(clFlush);
    cl_int code = real(command_queue);
    pause_at("solving", CALLER);
    return code;
}

ssize_t write(int fd, const void *buf, size_t n) {
    FIND_REAL(write);
    struct stat info;
    if (fstat(fd, &info) || !S_ISREG(info.st_mode))
        return real(fd, buf, n);
    if (is_fault_point("full", CALLER)) {
        errno = ENOSPC;
        return -1;
    }
    ssize_t count = real(fd, buf, n);
    pause_at("writing", CALLER);
    return count;
}
