/* Chooses the calls that fail, by a hash table of call stacks. */
#include "tests/faults/hooks/hooks.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FRAMES = 40, MAX_SITES = 1 << 13, MAX_SEGMENTS = 32 };

typedef struct code_segment {
    uintptr_t start, end;
    bool is_ours;
} code_segment;

typedef struct call_stack {
    void *frames[MAX_FRAMES];
    int first, count;
} call_stack;

typedef struct call_site {
    uintptr_t hash;
    unsigned run, visits_in_run, failures;
} call_site;

static code_segment segments[MAX_SEGMENTS];
static size_t segment_count;
static _Thread_local bool is_watched;

static struct {
    fault kind;
    unsigned visits, run;
    bool is_armed, has_failed;
    call_stack failed_at;
    call_site sites[MAX_SITES];
} storage, *plan;

void find_next(const char *name, void *function) {
    void *found = dlsym(RTLD_NEXT, name);
    memcpy(function, &found, sizeof found);
}

/* ---- Callers ---- */

/* Drivers, Draco and Embree are left out: C++ does not survive a failed `new`. */
static bool is_checked_library(const char *path) {
    static const char *const names[] = {"/libc.so", "/libasan", "/libcjson", "/libinih",
                                        "/libjpeg", "/libpng",  "/libstb",   "/libz.so"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(path, names[i]))
            return true;
    return false;
}

static int add_segments(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    bool is_ours = !*module->dlpi_name || strstr(module->dlpi_name, "/liblambert");
    for (size_t i = 0; i < module->dlpi_phnum && segment_count < MAX_SEGMENTS; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && (part->p_flags & PF_X) &&
            (is_ours || is_checked_library(module->dlpi_name)))
            segments[segment_count++] = (code_segment){start, start + part->p_memsz, is_ours};
    }
    return 0;
}

static const code_segment *segment_of(const void *address) {
    for (const code_segment *segment = segments; segment < segments + segment_count; segment++)
        if ((uintptr_t)address >= segment->start && (uintptr_t)address < segment->end)
            return segment;
    return NULL;
}

static call_stack stack_from(const void *caller) {
    call_stack stack = {0};
    is_watched = false; /* the unwinder may allocate */
    stack.count = backtrace(stack.frames, MAX_FRAMES);
    is_watched = true;
    while (stack.first < stack.count && stack.frames[stack.first] != caller)
        stack.first++;
    return stack;
}

void hooks_begin(void) {
    if (plan)
        return;
    plan = &storage;
    dl_iterate_phdr(add_segments, NULL);
    is_watched = true;
}

bool is_our_call(const void *caller) {
    const code_segment *segment = is_watched ? segment_of(caller) : NULL;
    if (!segment || segment->is_ours)
        return segment != NULL;
    call_stack stack = stack_from(caller);
    for (int i = stack.first; i < stack.count && segment && !segment->is_ours; i++)
        segment = segment_of(stack.frames[i]);
    return segment && segment->is_ours;
}

/* ---- The plan ---- */

void fault_plan(fault kind, unsigned visits) {
    memset(plan, 0, sizeof *plan);
    plan->kind = kind;
    plan->visits = visits;
}

fault fault_kind(void) {
    return plan ? plan->kind : FAULT_NONE;
}

void fault_arm(void) {
    plan->run++;
    plan->is_armed = true;
    plan->has_failed = false;
}

bool fault_disarm(void) {
    plan->is_armed = false;
    return plan->has_failed;
}

static call_site *site_of(const call_stack *stack) {
    uintptr_t hash = 1;
    for (int i = stack->first; i < stack->count; i++)
        hash = (hash ^ (uintptr_t)stack->frames[i]) * 0x01000193;
    size_t slot = hash / 16 % MAX_SITES;
    while (plan->sites[slot].hash && plan->sites[slot].hash != hash)
        slot = (slot + 1) % MAX_SITES;
    plan->sites[slot].hash = hash;
    return &plan->sites[slot];
}

bool fault_inject(fault kind, const void *caller) {
    if (!is_watched || !plan->is_armed || plan->has_failed || kind != plan->kind ||
        !is_our_call(caller))
        return false;
    call_stack stack = stack_from(caller);
    call_site *site = site_of(&stack);
    site->visits_in_run = site->run == plan->run ? site->visits_in_run + 1 : 1;
    site->run = plan->run;
    if (site->visits_in_run <= site->failures || site->failures == plan->visits)
        return false;
    site->failures++;
    plan->failed_at = stack;
    plan->has_failed = true;
    return true;
}

void fault_print_stack(void) {
    const call_stack *stack = &plan->failed_at;
    backtrace_symbols_fd(stack->frames + stack->first, stack->count - stack->first, STDERR_FILENO);
}
