/* Paths from the camera through specular lobes and the reflections of panes, for the places of
 * cache records and for the pixels. */

/* The emission at a branch's hit, with its weight against the points drawn on emitters. */
static inline float3 emission_seen(const world *w, const path_tracer *t, const branch *b,
                                   const surface_hit *s) {
    if (!b->direct || b->kind == DIFFUSE_RAY || !w->setup->emitter_count)
        return 0;
    float3 point = b->origin + b->direction * s->distance;
    float3 emitted = emission_at(w, s->side, point);
    if (b->kind != GLOSSY_RAY)
        return emitted * t->view.glow_gain;
    if (largest(emitted) <= 0 || b->density == 0)
        return emitted;
    return emitted / (1 + square(emitter_density(w, &b->from, s->side, point) / b->density));
}

/* A sky's image is read at its full size while the blur is narrower than its cells. */
static inline float3 sky_seen(const world *w, const branch *b) {
    return b->kind != DIFFUSE_RAY && b->blur.spread * w->setup->image.rows < M_PI_F
               ? sky_in_mirror(w, b->direction)
               : sky_luminance(w, b->direction);
}

/* Textures are filtered over a pixel's footprint and this fraction of the lobes' blur. */
#define TEXTURE_BLUR_FRACTION 0.25F

static inline path_vertex vertex_at(world *w, const path_tracer *t, const pixel_paths *p,
                                    const branch *b, const surface_hit *s) {
    uint triangle = s->side / 2;
    path_vertex v = {*s, {s->position, s->normal, s->normal, 0}};
    if (b->kind != CAMERA_RAY || t->is_survey || is_glass(w, triangle))
        v.cell = find_cell(w, s);
    v.is_sharp = b->kind == CAMERA_RAY ||
                 (b->kind != DIFFUSE_RAY && b->pixel.width + b->blur.width < v.cell.size);
    bool is_smooth = v.is_sharp || b->kind == MIRRORED_RAY;
    if (t->view.smooth && is_smooth)
        smooth_shading_point(w, t->smooth + triangle, &v.point);
    if (t->view.smooth && (is_specular(w, triangle) || is_glass(w, triangle)))
        v.curvature = curvature_of(t->smooth + triangle);
    specular_lobe *lobe = &v.lobe;
    lobe->to_viewer = -b->direction;
    lobe->normal = v.point.normal;
    if (is_glass(w, triangle)) {
        lobe->bsdf = pane_bsdf(glazing_of(w, triangle), fabs(dot(s->normal, b->direction)));
    } else {
        float cosine = fabs(dot(lobe->normal, b->direction));
        float width = footprint_width(
            p->sample_width * b->pixel.width + TEXTURE_BLUR_FRACTION * b->blur.width, cosine);
        lobe->bsdf = bsdf_at(w, s->side, s->position, width, cosine);
        if (is_smooth)
            lobe->normal = mapped_normal(w, s->side, s->position, width, lobe->normal);
    }
    lobe->normal = facing_normal(lobe->normal, lobe->to_viewer);
    lobe->is_mirror = b->kind != GLOSSY_RAY && lobe->bsdf.alpha < t->view.max_mirror_alpha;
    if (!lobe->is_mirror)
        lobe->bsdf.alpha = GREATER(lobe->bsdf.alpha, t->view.max_mirror_alpha / 2);
    lobe->spread = p->sample_width * reflected_spread(b->pixel, v.curvature) +
                   reflected_spread(b->blur, v.curvature);
    return v;
}

/* Adds what one side of a hit sends along a branch, of the light that falls on that side. The part
 * of the specular lobe that is not `followed` counts as diffuse, with the albedo `rest`. */
static inline void shade_side(world *w, const path_tracer *t, pixel_paths *p, const branch *b,
                              const path_vertex *v, float followed, float3 rest) {
    const specular_lobe *s = &v->lobe;
    float3 reflectance = s->bsdf.reflectance + rest;
    float4 cached = v->is_sharp && !t->is_survey && largest(reflectance) > 0
                        ? read_reflected_caches(w, t, p, b, v)
                        : 0;
    bool is_cached = cached.w > 0,
         has_highlights = s->bsdf.alpha > 0 && largest(s->bsdf.grazing) > 0;
    if (b->direct && !t->is_survey && has_enumerated_lights(w) &&
        (is_cached || (has_highlights && followed > 0))) {
        float3 each[ENUMERATED_LAMPS + 1];
        shadows known = {0};
        float2 disc = in_disc(path_numbers(p, b->kind != GLOSSY_RAY, 3));
        float3 lux = enumerated_lights(w, &v->point, disc, &known, each);
        direct_light light = {lux, lux};
        shade_lights(w, s, &v->point, each, has_highlights, &light);
        add_light(p, b,
                  is_cached ? M_1_PI_F * s->bsdf.reflectance * light.mapped_lux + light.highlight
                            : followed * light.highlight);
    }
    if (is_cached)
        add_light(p, b, M_1_PI_F * reflectance * cached.xyz);
    else
        end_on_patches(w, t, p, b, v, reflectance);
}

/* Moves a vertex to the far side of its translucent sheet. */
static inline void cross_sheet(const world *w, path_vertex *v) {
    v->hit = other_side(w, &v->hit);
    v->point = (shading_point){v->hit.position, -v->point.normal, v->hit.normal, 0};
    v->cell = find_cell(w, &v->hit);
    v->lobe =
        (specular_lobe){{v->lobe.bsdf.transmittance, .top = v->lobe.bsdf.top}, v->point.normal};
}

/* Adds the light that leaves a hit along its branch. Of the surface that the camera sees, the
 * picture has all but the specular lobe already, and that lobe's enumerated highlights. */
static inline void shade_vertex(world *w, const path_tracer *t, pixel_paths *p, const branch *b,
                                path_vertex *v) {
    uint triangle = v->hit.side / 2;
    bool has_lobe = is_glass(w, triangle) || is_specular(w, triangle);
    bool is_drawn = b->kind == CAMERA_RAY && !is_glass(w, triangle) && !t->is_survey;
    float3 albedo = has_lobe && !is_drawn ? lobe_albedo(&v->lobe) : 0;
    float followed = has_lobe ? followed_fraction(t, p, b, &v->lobe, albedo) : 0;
    if (followed > 0) {
        branch reflected = *b;
        reflected.weight *= followed;
        scatter_specularly(w, t, p, reflected, v);
    }
    if (is_drawn)
        return;
    add_light(p, b, emission_seen(w, t, b, &v->hit));
    for (int is_back = 0; is_back <= is_translucent(w, triangle); is_back++) {
        if (is_back)
            cross_sheet(w, v);
        shade_side(w, t, p, b, v, followed, is_back ? 0 : albedo * (1 - followed));
    }
}

/* Even what touches a glossy surface counts as blurred over about this many pixels, since the lobe
 * sees distant things there too. */
#define MIN_BLUR_PIXELS 1.5F

static inline void note_distance(glossy_surface *s, const branch *b, float distance) {
    s->inverse_distance += 1 / (distance + MIN_BLUR_PIXELS * b->pixel.width / s->guide.alpha);
}

/* Adds a path through a point of the picture to the pixel's sums. */
OUT_OF_LINE void trace_path(world *w, const path_tracer *t, pixel_paths *p, float2 at) {
    cone_segment primary = camera_cone(&t->view, at, 1, INFINITY);
    p->hit_count = 0;
    p->branch_count = 1;
    p->branches[0] = (branch){primary.origin,
                              primary.direction,
                              (float3)(1),
                              primary.cone,
                              .sum = SHARP_SUM,
                              .direct = t->options.direct,
                              .sky = t->options.direct};
    for (; p->branch_count > 0; p->hit_count++) {
        branch b = p->branches[--p->branch_count];
        alpha_sample alpha =
            p->hit_count == 0 ? alpha_sample_in_pixel(at) : alpha_sample_of(b.origin, b.direction);
        alpha.glass_stop_scale = STOPS_AT_GLASS;
        surface_hit s = cast_with_sample(w, b.origin, b.direction, alpha);
        b.weight *= s.weight;
        cone_segment sample = {b.origin,
                               b.direction,
                               s.distance,
                               {p->sample_width * b.pixel.width, p->sample_width * b.pixel.spread}};
        if (HAS(FEATURE_LUMINAIRES) && b.kind == MIRRORED_RAY && b.direct)
            add_light(p, &b, opening_luminance(w, sample, false));
        if (b.is_first_glossy)
            note_distance(p->surfaces + b.sum, &b, s.distance);
        b.is_first_glossy = false;
        if (s.side == NONE) {
            if (b.sky && (b.kind != CAMERA_RAY || t->is_survey))
                add_light(p, &b, sky_seen(w, &b));
            continue;
        }
        b.pixel.width = cone_width_at(b.pixel, s.distance);
        b.blur.width = cone_width_at(b.blur, s.distance);
        bool is_pane = is_glass(w, s.side / 2);
        bool is_skipped = b.kind == CAMERA_RAY && is_culled(w, s.side);
        if (is_pane || is_skipped) {
            float3 clear = is_pane ? pane_response_at(w, s.side / 2, b.direction).passed : 1;
            branch *passed = p->branches + p->branch_count++;
            *passed = b;
            passed->origin += b.direction * distance_past(w, &s, b.direction);
            passed->weight *= clear;
            b.weight *= 1 - luminance(clear); /* see pane_bsdf */
        }
        bool is_drawn = b.kind == CAMERA_RAY && !t->is_survey && !is_specular(w, s.side / 2);
        if (is_pane || !(is_skipped || is_drawn)) {
            path_vertex v = vertex_at(w, t, p, &b, &s);
            shade_vertex(w, t, p, &b, &v);
        }
    }
}
