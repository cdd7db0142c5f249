#include "report/report.h"

#include "base/api.h"
#include "solution/solution.h"

/* Partial von Kries white balance. The eye adapts to the colour of a room's lamps, which on paper
 * would look brown. */
static void balance_white(const report *r, lambert_image *image) {
    const double adaptation = 0.7, min_fraction = 0.2;
    vec3 sum = {0};
    for (size_t i = 0; i < r->schedule.type_count; i++) {
        const light_type *type = &r->schedule.types[i];
        vec3 color = type->first->intensity;
        color = type->kelvin > 0 ? color : vec_scale((vec3){1, 1, 1}, luminance(color));
        sum = vec_madd(sum, color, (double)type->count * light_steradians(type->first));
    }
    if (luminance(sum) == 0 || has_daylight(r->scene) || has_emission(r->scene))
        return;
    for (int channel = 0; channel < 3; channel++) {
        double fraction = greater(vec_axis(sum, channel) / luminance(sum), min_fraction);
        float gain = (float)pow(fraction, -adaptation);
        for (size_t i = 0; i < image->width * image->height; i++)
            image->pixels[3 * i + (size_t)channel] *= gain;
    }
}

static lambert_status render_jpeg(job *j, const world *w, report *r, scene_camera camera,
                                  byte_span *file) {
    lambert_image *image = NULL;
    lambert_status status = render_pixels(j, w, &camera, LAMBERT_SHOW_LIT, &image);
    if (status == LAMBERT_OK) {
        if (camera.balance_k == 0)
            balance_white(r, image);
        camera_describe_image(&camera, image);
        status = encode_jpeg(image, &r->memory, file, r->error);
    }
    lambert_image_destroy(&image);
    return status;
}

static lambert_status prepare(report *r, lambert_solution *solution) {
    const lambert_report_options *c = r->contents;
    r->sky_lux = scene_sky_lux(r->scene);
    r->storey = storey_find(r->scene, c->readings);
    TRY(schedule_build(r->scene, &r->schedule, &r->memory, r->error));
    TRY(find_power_density(r->scene, &r->schedule, c->readings, &r->power, &r->memory, r->error));
    job j = solution_job(solution, r->error);
    world w;
    TRY(solution_world(&j, solution, &w));
    r->mesh = &w.geometry->mesh;
    r->stats = lambert_solution_stats(solution);
    scene_camera camera = storey_view(&r->storey, r->scene, c->camera);
    TRY(render_jpeg(&j, &w, r, camera, &r->view));
    return render_jpeg(&j, &w, r, storey_overhead(&r->storey, r->scene, &camera), &r->backdrop);
}

static lambert_status write_page(FILE *out, void *subject) {
    report *r = subject;
    char frame[48] = "";
    r->out = out;
    if (r->scene->is_animated)
        snprintf(frame, sizeof frame, " &middot; frame %ld", r->scene->frame);
    TRY(write_head(out, r->scene, "Lighting report", frame, &r->memory, r->error));
    fputs("<img alt=\"A view of the lit scene\" src=\"", out);
    html_data_url(out, "jpeg", r->view);
    fputs("\">\n", out);
    write_headlines(r);
    write_summaries(r);
    write_surfaces(r);
    write_plan(r);
    TRY(write_grids(r));
    write_luminaires(r);
    write_daylight(r);
    TRY(write_materials(out, r->scene, r->mesh, &r->memory, r->error));
    write_settings(r);
    return LAMBERT_OK;
}

lambert_status lambert_write_report(lambert_solution *solution,
                                    const lambert_report_options *options, const char *path,
                                    lambert_error *error) {
    lambert_report_options contents;
    TRY(TAKE_OPTIONS(&contents, options, error));
    TRY(scene_check_camera(solution_scene(solution), contents.camera, error));
    if (!contents.readings && solution_scene(solution)->sensor_count > 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "a report needs the readings of the scene's sensors");
    report r = {.device = solution->device,
                .scene = solution_scene(solution),
                .contents = &contents,
                .error = error};
    lambert_status status = prepare(&r, solution);
    if (status == LAMBERT_OK && is_first_rank(solution->device))
        status = page_save(path, write_page, &r, error);
    arena_release(&r.memory);
    return status;
}
