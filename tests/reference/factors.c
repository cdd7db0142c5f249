#include "tests/reference/factors.h"

#include "base/threads.h"

#define OFFSET_PER_SIZE 3e-7

lambert_status factor_reference_build(const lambert_scene *scene, factor_reference *r,
                                      lambert_error *error) {
    *r = (factor_reference){.scene = scene};
    box3 bounds = box_empty();
    for (size_t i = 0; i < scene->vertex_count; i++)
        bounds = box_include(bounds, scene->positions[i]);
    r->ray_offset_m = OFFSET_PER_SIZE * vec_largest(box_size(bounds));
    TRY(ALLOCATE(&r->memory, r->corners, 3 * scene->triangle_count, error));
    for (size_t i = 0; i < 3 * scene->triangle_count; i++)
        r->corners[i] =
            vec_sub(scene->positions[scene->triangles[i / 3].vertex[i % 3]], box_centre(bounds));
    return oracle_build(r->corners, scene->triangle_count, &r->rays, error);
}

void factor_reference_release(factor_reference *r) {
    oracle_release(&r->rays);
    arena_release(&r->memory);
}

static double halton(uint32_t index, uint32_t base) {
    double sum = 0, weight = 1;
    for (; index > 0; index /= base) {
        weight *= 1.0 / base;
        sum += weight * (index % base);
    }
    return sum;
}

static size_t group_of(const factor_reference *r, lambert_grouping by, size_t triangle) {
    const scene_triangle *t = &r->scene->triangles[triangle];
    return by == LAMBERT_BY_FACE ? t->face : t->material;
}

static vec3 doubled_area(const factor_reference *r, size_t triangle) {
    const vec3 *c = r->corners + 3 * triangle;
    return vec_cross(vec_sub(c[1], c[0]), vec_sub(c[2], c[0]));
}

/* `cumulative_area` sums the areas of the row's triangles, in the scene's order and from 0. */
static oracle_ray sample_ray(const factor_reference *r, const double *cumulative_area,
                             uint32_t index) {
    size_t low = 0, high = r->scene->triangle_count;
    double area = halton(index, 5) * cumulative_area[high];
    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        *(cumulative_area[middle] <= area ? &low : &high) = middle;
    }
    const vec3 *c = r->corners + 3 * low;
    double along = (area - cumulative_area[low]) / (cumulative_area[high] - cumulative_area[low]);
    vec3 far = vec_madd(c[1], vec_sub(c[2], c[1]), along);
    vec3 start = vec_madd(c[0], vec_sub(far, c[0]), sqrt(halton(index, 7)));

    vec3 normal = vec_unit(doubled_area(r, low)), u = vec_unit(vec_sub(c[2], c[1]));
    double sine = sqrt(halton(index, 2)), turn = 2 * PI * halton(index, 3);
    vec3 across = vec_madd(vec_scale(u, cos(turn)), vec_cross(normal, u), sin(turn));
    return (oracle_ray){vec_madd(start, normal, r->ray_offset_m),
                        vec_madd(vec_scale(across, sine), normal, sqrt(1 - sine * sine)), HUGE_VAL};
}

static size_t column_hit(const factor_reference *r, lambert_grouping by, size_t count,
                         oracle_ray ray) {
    oracle_hit hit;
    if (!oracle_closest(&r->rays, ray, &hit))
        return count +
               (vec_dot(ray.direction, r->scene->up) > 0 ? LAMBERT_TO_SKY : LAMBERT_TO_GROUND);
    bool is_back = vec_dot(ray.direction, doubled_area(r, hit.triangle)) > 0;
    return is_back ? count + LAMBERT_TO_BACK : group_of(r, by, hit.triangle);
}

lambert_status factor_reference_row(factor_reference *r, lambert_grouping by, size_t from,
                                    size_t count, size_t rays, double **row, lambert_error *error) {
    size_t triangles = r->scene->triangle_count, columns = count + LAMBERT_LOSSES;
    double *cumulative_area, *hits;
    TRY(ALLOCATE(&r->memory, cumulative_area, triangles + 1, error));
    TRY(ALLOCATE(&r->memory, hits, chunk_count(rays) * columns, error));
    TRY(ALLOCATE(&r->memory, *row, columns, error));
    for (size_t i = 0; i < triangles; i++)
        cumulative_area[i + 1] =
            cumulative_area[i] + (group_of(r, by, i) == from ? vec_length(doubled_area(r, i)) : 0);
    IN_PARALLEL(rays)
    for (size_t chunk = 0; chunk < chunk_count(rays); chunk++)
        FOR_CHUNK (i, rays, chunk)
            hits[chunk * columns +
                 column_hit(r, by, count, sample_ray(r, cumulative_area, (uint32_t)i + 1))]++;
    for (size_t i = 0; i < chunk_count(rays) * columns; i++)
        (*row)[i % columns] += hits[i] / (double)rays;
    return LAMBERT_OK;
}
