/* Fault injection by ELF symbol interposition, so the library needs no hooks of its own. Each hook
 * of the allocator, the driver or the disk passes its call on to the real function, unless the call
 * is chosen to fail. */
#ifndef TESTS_FAULTS_HOOKS_HOOKS_H
#define TESTS_FAULTS_HOOKS_HOOKS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum fault {
    FAULT_NONE,
    FAULT_HOST_MEMORY,
    FAULT_DEVICE_MEMORY,    /* CL_MEM_OBJECT_ALLOCATION_FAILURE, also at a buffer's first use */
    FAULT_DEVICE_RESOURCES, /* CL_OUT_OF_RESOURCES, as NVIDIA's driver may report the same */
    FAULT_DEVICE_COPY,      /* as FAULT_DEVICE_MEMORY, in copies alone: each gets a retry */
    FAULT_FULL_DISK,
    FAULT_FULL_NFS, /* a disk that, like NFS, has no unnamed files */
    FAULT_CANCEL,
} fault;

/* ---- Injection ----
 * A call site is the whole call stack of a call that could fail. */

/* Watches the calling thread from now on. */
void hooks_begin(void);

/* Starts anew: at each call site, the first `visits` calls are to fail, one in each run. */
void fault_plan(fault kind, unsigned visits);
fault fault_kind(void);

/* These begin and end a run. fault_disarm tells whether a fault was injected. */
void fault_arm(void);
bool fault_disarm(void);

/* Prints the call stack of the last fault, as offsets for addr2line. */
void fault_print_stack(void);

/* Whether a hook must fail its call. `caller` is the hook's return address. */
#define CALLER __builtin_return_address(0)
bool fault_inject(fault kind, const void *caller);

/* Whether a call is from lambert, directly or through a C library whose failures it must check. */
bool is_our_call(const void *caller);

/* Declares `real`, the function that a hook hides. */
#define FIND_REAL(name)                                                                            \
    static __typeof__(name) *real;                                                                 \
    if (!real)                                                                                     \
    find_next(#name, &real)
void find_next(const char *name, void *function);

/* ---- Live resources ---- */

size_t host_blocks(void);
size_t open_descriptors(void);

typedef struct driver_objects {
    long buffers;
    long others; /* contexts, queues, programs, kernels and events */
    long async_transfers;
} driver_objects;

driver_objects live_driver_objects(void);

/* ---- Record and replay ----
 * Runs repeat to the bit. So one run records what it reads from the device, and hundreds more
 * replay that without running a kernel. */

typedef enum replay_mode { REPLAY_OFF, REPLAY_RECORD, REPLAY_PLAY } replay_mode;
void replay_start(replay_mode mode);

#endif
