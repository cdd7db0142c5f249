/* Fuzzes FBX, 3DS and Collada. An input is the file, then the reply of lambert-import, which may be
 * anything: the linker's --wrap replaces that process. Its own passes over the file run here. */
#include "importer/importer.h"
#include "tests/fuzz/scenes.h"

#include <string.h>
#include <sys/types.h>

static fuzz_input reply;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
int __wrap_posix_spawn(void);
ssize_t __wrap_send(int socket, const void *bytes, size_t size);
ssize_t __wrap_recv(int socket, void *bytes, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

int __wrap_posix_spawn(void) {
    return 0;
}

ssize_t __wrap_send(int socket, const void *bytes, size_t size) {
    (void)socket, (void)bytes;
    return (ssize_t)size;
}

ssize_t __wrap_recv(int socket, void *bytes, size_t size) {
    (void)socket;
    size = min_size(size, reply.size);
    if (size == 0)
        return 0;
    memcpy(bytes, reply.bytes, size);
    reply = (fuzz_input){reply.bytes + size, reply.size - size};
    return (ssize_t)size;
}

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_allow_large_jobs(1 << 20); /* counts are believed up to the child's limit of memory */
    fuzz_input file = fuzz_take_part(&input);
    int first = file.size > 0 ? file.bytes[0] : 0;
    const import_format *format = first == 'M'                    ? &max_3ds_format
                                  : first == '<' || first >= 0xFE ? &collada_format
                                                                  : &fbx_format;
    importer im = {memory, &fuzz_error, .head.unit_m = 1};
    if (buffer_append(memory, &im.file, file.size > 0 ? file.bytes : (const void *)"", file.size,
                      im.error) == LAMBERT_OK)
        fuzz_succeeded(format->amend(&im));
    arena_release(&im.file_memory);

    char name[16] = "model";
    reply = input;
    fuzz_load(fuzz_write(memory, strncat(name, format->extension, 4), file));
}
