/* Runs Assimp in a child process: a damaged file can make it abort, loop or overwrite memory. */
#include "scene/model/imported.h"

#include "base/child.h"

/* The child's limits grow with the input's size, and are far above what a valid file needs. */
#define BASE_CPU_S 5.0
#define CPU_S_PER_MIB 5.0
#define MAX_IDLE_S 20.0
#define BASE_MEMORY_MIB 512.0
#define MEMORY_MIB_PER_MIB 200.0

/* The input size assumed for a triangle, since compressed files hold more than their size shows. */
enum { TRIANGLE_BYTES = 16 };

/* A batch and its progress. Parent and child each have a copy. */
typedef struct import_job {
    import_task *tasks;
    size_t done;
} import_job;

static lambert_status work(void *data, lambert_error *error) {
    const import_job *job = data;
    import_task *task = &job->tasks[job->done];
    return assimp_import(&task->source, &task->scene, error);
}

/* Each transfer function replaces all the pointers of an element that was copied as bytes. */

static lambert_status transfer_image(child_channel *channel, arena *owner, imported_image *image) {
    TRY(child_transfer_text(channel, owner, &image->name));
    return TRANSFER_ARRAY(channel, owner, image->bytes, image->size);
}

static lambert_status transfer_material(child_channel *channel, arena *memory,
                                        imported_material *material) {
    for (int kind = 0; kind < MAP_KINDS; kind++)
        TRY(child_transfer_text(channel, memory, &material->maps[kind].name));
    return child_transfer_text(channel, memory, &material->name);
}

static lambert_status transfer_mesh(child_channel *channel, arena *memory, imported_mesh *mesh) {
    TRY(TRANSFER_ARRAY(channel, memory, mesh->positions, mesh->vertex_count));
    TRY(TRANSFER_ARRAY(channel, memory, mesh->normals, mesh->vertex_count));
    for (int set = 0; set < UV_SETS; set++)
        TRY(TRANSFER_ARRAY(channel, memory, mesh->uvs[set], mesh->vertex_count));
    TRY(TRANSFER_ARRAY(channel, memory, mesh->colors, mesh->vertex_count));
    TRY(TRANSFER_ARRAY(channel, memory, mesh->face_sizes, mesh->face_count));
    TRY(TRANSFER_ARRAY(channel, memory, mesh->corners, mesh->corner_count));
    if (!mesh->positions || !mesh->face_sizes || !mesh->corners)
        *mesh = (imported_mesh){0};
    return LAMBERT_OK;
}

static lambert_status transfer_node(child_channel *channel, arena *memory, imported_node *node) {
    TRY(child_transfer_text(channel, memory, &node->name));
    TRY(TRANSFER_ARRAY(channel, memory, node->meshes, node->mesh_count));
    node->mesh_count = node->meshes ? node->mesh_count : 0;
    return LAMBERT_OK;
}

/* Transfers one of the scene's lists, and then what each element points to. */
#define TRANSFER_LIST(channel, memory, list, count, transfer_element)                              \
    do {                                                                                           \
        TRY(TRANSFER_ARRAY(channel, memory, list, count));                                         \
        (count) = (list) ? (count) : 0;                                                            \
        for (size_t i = 0; i < (count); i++)                                                       \
            TRY(transfer_element(channel, memory, &(list)[i]));                                    \
    } while (0)

static lambert_status transfer(child_channel *channel, void *data) {
    import_job *job = data;
    imported_scene *scene = &job->tasks[job->done].scene;
    const model_source *source = &job->tasks[job->done].source;
    arena *memory = source->memory;
    TRY(child_transfer(channel, scene, sizeof *scene));
    TRANSFER_LIST(channel, source->owner, scene->images, scene->image_count, transfer_image);
    TRANSFER_LIST(channel, memory, scene->materials, scene->material_count, transfer_material);
    TRANSFER_LIST(channel, memory, scene->meshes, scene->mesh_count, transfer_mesh);
    TRANSFER_LIST(channel, memory, scene->nodes, scene->node_count, transfer_node);
    job->done++;
    return LAMBERT_OK;
}

import_task import_task_for(const model_source *source, size_t min_triangles) {
    size_t bytes = source->bytes.size + source->library.size;
    for (size_t i = 0; i < source->buffer_count; i++)
        bytes += source->buffers[i].size;
    return (import_task){*source, .content_bytes = max_size(bytes, min_triangles * TRIANGLE_BYTES)};
}

static lambert_status run_child(import_job *job, size_t count, lambert_error *cause) {
    double mib = 0;
    for (size_t i = job->done; i < count; i++)
        mib += (double)job->tasks[i].content_bytes / (1 << 20);
    double max_bytes = (BASE_MEMORY_MIB + MEMORY_MIB_PER_MIB * mib) * (1 << 20);
    return child_run(&(child_job){.name = "Assimp",
                                  .work = work,
                                  .transfer = transfer,
                                  .data = job,
                                  .round_count = count - job->done,
                                  .max_cpu_s = BASE_CPU_S + CPU_S_PER_MIB * mib,
                                  .max_idle_s = MAX_IDLE_S,
                                  .max_bytes = (size_t)lesser(max_bytes, (double)(SIZE_MAX / 2))},
                     job->tasks->source.listener, cause);
}

static lambert_status explain(const model_source *source, lambert_status status,
                              const lambert_error *cause) {
    if (status == LAMBERT_BAD_INPUT)
        return FAIL_IN(source, "cannot be read, and may be damaged: %.400s", cause->message);
    return FAIL(source->error, status, "%s: %.400s", source->path, cause->message);
}

/* A file is blamed only if it is the first in its child, since an earlier one may have corrupted
 * the process. */
lambert_status import_in_subprocess(import_task *tasks, size_t count, size_t *done) {
    import_job job = {tasks, 0};
    for (*done = 0; *done < count; *done = job.done) {
        lambert_error cause;
        lambert_status status = run_child(&job, count, &cause);
        if (status == LAMBERT_CANCELLED || job.done == *done)
            return explain(&tasks[*done].source, status, &cause);
    }
    return LAMBERT_OK;
}
