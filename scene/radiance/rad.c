/* Reads a Radiance scene: runs through its statements, with each name bound to its latest
 * definition, and hands the surfaces to the builder. */
#include "scene/radiance/rad.h"

#include "base/file.h"
#include "base/paths.h"

/* What a modifier does to a surface. */
typedef struct meaning {
    const char *name;              /* of its material; NULL for void, which is invisible */
    const rad_statement *material; /* NULL if that is undefined */
    const double *reals;
    const char *pattern; /* the name of one that is left out, or NULL */
} meaning;

/* The state of a modifier's name. */
typedef struct binding {
    meaning now;
    bool is_defined, was_sought;
    size_t origin; /* of the context that defined it */
    meaning used;  /* by the last surface that had this modifier */
    size_t used_material;
} binding;

/* What the !xform commands around a file do to it. */
typedef struct context {
    transform to_model;
    size_t modifier; /* replaces those of surfaces, unless it is NAME_MISSING */
    bool is_inverted;
    size_t node;
    size_t origin; /* unless 0, the file only supplies the modifiers that the scene lacks */
} context;

typedef struct rad_reader {
    const model_source *source;
    rad_parser parser;
    model_builder builder;
    region region;
    binding *bindings; /* by the parser's modifiers */
    size_t binding_count, searches;
} rad_reader;

static lambert_status run_file(rad_reader *r, const rad_file *file, const context *around);

static lambert_status parse_and_run(rad_reader *r, const char *path, size_t origin) {
    const model_source *source = r->source;
    rad_file *file;
    TRY(rad_parse(&r->parser, path, &file));
    for (size_t i = r->binding_count; i < r->parser.modifiers.count; i++)
        TRY(APPEND(source->memory, r->bindings, r->binding_count, source->error,
                   (binding){.now.name = i == RAD_VOID ? NULL : r->parser.modifier_names[i],
                             .is_defined = i == RAD_VOID}));
    return run_file(r, file, &(context){transform_identity(), NAME_MISSING, .origin = origin});
}

/* ---- Modifiers ---- */

/* Takes the modifiers that are still undefined from a file, if it exists and was not read yet. */
static lambert_status supply_from(rad_reader *r, const char *beside, const char *name) {
    const model_source *source = r->source;
    char *path, *absolute;
    TRY(path_resolve(source->memory, beside, name, &path, source->error));
    if (!file_exists(path))
        return LAMBERT_OK;
    TRY(path_absolute(source->memory, path, &absolute, source->error));
    return names_find_exact(&r->parser.paths, absolute) == NAME_MISSING
               ? parse_and_run(r, path, ++r->searches)
               : LAMBERT_OK;
}

/* Projects keep materials apart, and name both files on Radiance's command line. */
static lambert_status seek(rad_reader *r, const rad_file *user, size_t modifier) {
    static const char *const usual[] = {"materials.rad",   "materials.mat",    "material.rad",
                                        "material.mat",    "../materials.rad", "../materials.mat",
                                        "../material.rad", "../material.mat"};
    if (r->bindings[modifier].is_defined || r->bindings[modifier].was_sought)
        return LAMBERT_OK;
    r->bindings[modifier].was_sought = true;
    char own[PATH_MAX];
    path_stem_with(user->path, ".mat", own);
    TRY(supply_from(r, user->path, own));
    for (size_t i = 0; i < COUNT_OF(usual) && !r->bindings[modifier].is_defined; i++)
        TRY(supply_from(r, r->source->path, usual[i]));
    return LAMBERT_OK;
}

/* `other` is what a pattern modifies, or what an alias or illum refers to. An illum stands for its
 * alternate material, since the light that it imitates is computed here. */
static meaning meaning_of(const rad_reader *r, const rad_file *file, const rad_statement *s,
                          meaning other) {
    const char *pattern = s->modifier == RAD_VOID ? NULL : r->parser.modifier_names[s->modifier];
    if (s->type->kind == PRIMITIVE_PATTERN) {
        other.pattern = s->name;
    } else if (s->reference == RAD_VOID) {
        return (meaning){s->name, s, s->real_count ? file->reals + s->first_real : NULL, pattern};
    } else if (s->type->kind == PRIMITIVE_ALIAS && other.material) {
        other.name = s->name;
        other.pattern = s->modifier == RAD_INHERIT ? other.pattern : pattern;
    }
    return other;
}

static lambert_status define(rad_reader *r, const rad_file *file, const rad_statement *s,
                             size_t origin) {
    size_t other = s->type->kind == PRIMITIVE_PATTERN ? s->modifier : s->reference;
    if (origin == 0)
        TRY(seek(r, file, other));
    binding *own = &r->bindings[s->defined];
    if (s->defined == RAD_VOID || (origin > 0 && own->is_defined && own->origin != origin))
        return LAMBERT_OK;
    own->now = meaning_of(r, file, s, r->bindings[other].now);
    own->is_defined = true;
    own->origin = origin;
    return LAMBERT_OK;
}

static bool is_invisible(meaning m) {
    return m.material && m.material->type->kind == PRIMITIVE_INVISIBLE;
}

/* Adds a material to the model, and names what it lacks. A lamp's pattern holds its candela, so
 * without it the lamp is left dark. */
static lambert_status add_material(rad_reader *r, meaning m, size_t *index) {
    const model_source *source = r->source;
    const primitive_type *type = m.material ? m.material->type : NULL;
    model_material material = {.name = m.name};
    TRY(text_own(source->owner, &material.name, source->error));
    if (!type)
        TRY(leave_out_named(source, "undefined modifier", m.name, STAYS_GREY));
    else if (type->kind >= PRIMITIVE_OTHER_MATERIAL)
        TRY(leave_out_named(source, type->name, m.name, is_invisible(m) ? "" : STAYS_GREY));
    else if (type->kind == PRIMITIVE_LIGHT && m.pattern)
        TRY(leave_out_named(source, "patterned light", m.name, STAYS_GREY));
    else
        primitive_set_material(type, m.reals, m.material->real_count, &material);
    if (material.has_color && m.pattern)
        TRY(leave_out_named(source, "pattern", m.pattern, ""));
    model *result = r->builder.result;
    *index = result->material_count;
    return APPEND(source->owner, result->materials, result->material_count, source->error,
                  material);
}

/* ---- Surfaces and files ---- */

static lambert_status add_surface(rad_reader *r, const rad_file *file, const rad_statement *s,
                                  const context *around) {
    size_t modifier = around->modifier == NAME_MISSING ? s->modifier : around->modifier;
    TRY(seek(r, file, modifier));
    binding *own = &r->bindings[modifier];
    meaning m = own->now;
    if (!m.name)
        return LAMBERT_OK;
    /* Smoothed meshes define a texture anew for each face, which makes no new material. */
    if (m.name != own->used.name || m.material != own->used.material ||
        !m.pattern != !own->used.pattern)
        TRY(add_material(r, m, &own->used_material));
    own->used = m;
    if (is_invisible(m))
        return LAMBERT_OK;
    size_t node = around->node;
    if (m.material && m.material->type->kind == PRIMITIVE_GLASS) /* so that it can be named */
        TRY(model_add_object(&r->builder, s->name, around->node, &node));
    TRY(model_begin_part(&r->builder, node, own->used_material));
    return surface_add(&r->region, s, file->reals + s->first_real, &around->to_model,
                       around->is_inverted);
}

/* All copies of a file are one object, under one for the command if that has a name. */
static lambert_status run_xform(rad_reader *r, const rad_statement *s, const context *around) {
    const xform_command *command = s->xform;
    context inner = *around;
    inner.modifier = around->modifier == NAME_MISSING ? s->modifier : around->modifier;
    inner.is_inverted = around->is_inverted != command->is_inverted;
    size_t parent = around->node, copies = (size_t)xform_copy_count(command), *nodes;
    if (command->name && !around->origin)
        TRY(model_add_object(&r->builder, command->name, around->node, &parent));
    TRY(ALLOCATE(r->source->memory, nodes, command->paths.count, r->source->error));
    for (size_t i = 0; i < command->paths.count && !around->origin; i++) {
        char stem[PATH_MAX];
        path_stem_with(command->files[i]->path, "", stem);
        if (command->files[i]->size.triangles > 0)
            TRY(model_add_object(&r->builder, stem, parent, &nodes[i]));
    }
    for (size_t copy = 0; copy < copies; copy++) {
        inner.to_model = transform_then(xform_of_copy(command, copy), around->to_model);
        for (size_t i = 0; i < command->paths.count; i++) {
            inner.node = nodes[i];
            TRY(run_file(r, command->files[i], &inner));
        }
    }
    return LAMBERT_OK;
}

static lambert_status run_file(rad_reader *r, const rad_file *file, const context *around) {
    for (size_t i = 0; i < file->statement_count; i++) {
        const rad_statement *s = &file->statements[i];
        if (s->xform)
            TRY(run_xform(r, s, around));
        else if (!is_surface(s->type))
            TRY(define(r, file, s, around->origin));
        else if (!around->origin)
            TRY(add_surface(r, file, s, around));
    }
    return LAMBERT_OK;
}

lambert_status rad_read(const model_source *source, model *result) {
    rad_reader r = {source,
                    {source, .dependencies = &result->dependencies},
                    .builder = {.source = source, .result = result}};
    r.region.builder = &r.builder;
    result->has_double_positions = result->knows_up = true;
    result->to_y_up = transform_rotation(0, -90);
    TRY(parse_and_run(&r, source->path, 0));
    if (r.builder.face_count == 0 && source->omissions->text.bytes)
        return FAIL_IN(source, "it has no faces; left out: %s", source->omissions->text.bytes);
    return model_finish(&r.builder);
}
