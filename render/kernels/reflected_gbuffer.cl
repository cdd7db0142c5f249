/* The places for the cache records of what sharp reflections show. */

/* Reflections that are less of a pixel get no records; the patches' errors do not show in them. */
#define MIN_IMPORTANCE 0.03F

/* One work-item a G-buffer sample: the surface whose sharp reflection adds most light there. */
__kernel void trace_reflected_gbuffer(PATH_TRACER_ARGS, OUTPUT(gbuffer_sample, gbuffer)) {
    uint item = get_global_id(0);
    if (item >= v.columns * v.rows)
        return;
    world w = {WORLD};
    path_tracer t = {PATH_TRACER, .is_survey = true};
    pixel_paths p;
    begin_pixel(&p, gbuffer_position(&v, item % v.columns, item / v.columns), 1);
    trace_path(&w, &t, &p, p.at);
    p.brightest.importance /= GREATER(largest(p.light[SHARP_SUM]), p.brightest.importance);
    gbuffer[item] =
        p.brightest.importance >= MIN_IMPORTANCE ? p.brightest : (gbuffer_sample){.surface = NONE};
    count_rays(&w, item);
}
