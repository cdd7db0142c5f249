#include "base/options.h"
#include "image/exposure.h"
#include "image/false_color.h"
#include "render/animation.h"
#include "render/pass.h"

static void drain_color(lambert_image *image) {
    for (size_t i = 0; i < image->width * image->height; i++) {
        float *pixel = &image->pixels[3 * i];
        pixel[0] = pixel[1] = pixel[2] = (float)luminance(pixel_color(image, i));
    }
}

static lambert_status take_still(lambert_solution *solution, lambert_render_options options,
                                 lambert_image **image, lambert_error *error) {
    TRY(shoot_picture(solution, &solution->scene->cameras[options.camera], options.show, image,
                      error));
    return false_color_unit(options.show) ? false_color_fit_scale(*image, &(*image)->scale, error)
                                          : LAMBERT_OK;
}

lambert_status lambert_render(lambert_solution *solution, const lambert_render_options *options,
                              lambert_image **image, lambert_error *error) {
    *image = NULL;
    lambert_render_options chosen;
    TRY(TAKE_OPTIONS(&chosen, options, error));
    TRY(options_check_choice("show", chosen.show, LAMBERT_SHOW_LUMINANCE, error));
    TRY(scene_check_camera(solution->scene, chosen.camera, error));
    scene_camera camera = solution->scene->cameras[chosen.camera];
    lambert_status status = solution->animation ? reel_render(solution, chosen, image, error)
                                                : take_still(solution, chosen, image, error);
    if (status != LAMBERT_OK) {
        lambert_image_destroy(image);
        return status;
    }
    (*image)->exposure_stops = camera.exposure_stops;
    (*image)->white = camera.white;
    (*image)->unit = false_color_unit(chosen.show);
    if ((*image)->unit)
        drain_color(*image);
    return LAMBERT_OK;
}
