#include "scene/model/source.h"

#include <float.h>

enum { MAX_NAMED_OF_A_KIND = 5 };

lambert_status source_leave_out_one(const model_source *source, const char *kind,
                                    const char *name) {
    omission_list *list = source->omissions;
    if (!list)
        return LAMBERT_OK;
    size_t count = list->names.count, alike = 1;
    if (count > MAX_NAMED_OMISSIONS || names_find_exact(&list->names, name) != NAME_MISSING)
        return LAMBERT_OK;
    for (size_t i = 0; i < count; i++)
        alike += strcmp(list->kinds[i], kind) == 0;
    if (alike > MAX_NAMED_OF_A_KIND)
        return LAMBERT_OK;
    list->kinds[count] = kind;
    TRY(names_add(source->memory, &list->names, name, count, source->error));
    if (count == MAX_NAMED_OMISSIONS)
        return buffer_print(source->memory, &list->text, source->error, ", and more");
    return buffer_print(source->memory, &list->text, source->error, "%s%.100s%s",
                        count > 0 ? ", " : "", name,
                        alike == MAX_NAMED_OF_A_KIND ? " and any more of its kind" : "");
}

lambert_status source_leave_out(const model_source *source, const char *name) {
    return source_leave_out_one(source, name, name);
}

static bool is_valid_color(vec3 color) {
    return vec_length(color) <= MAX_COLOR && color.x >= 0 && color.y >= 0 && color.z >= 0;
}

lambert_status source_check_colors(const model_source *source, const model_material *material) {
    if (is_valid_color(material->reflectance) && is_valid_color(material->emission) &&
        is_valid_color(material->specular))
        return LAMBERT_OK;
    return FAIL_IN(source, "a colour of material \"%.100s\" is negative, huge or NaN",
                   material->name);
}

lambert_status source_add_image(const model_source *source, const char *path, const char *name,
                                const image_source **image) {
    image_source *fresh;
    TRY(ALLOCATE(source->owner, fresh, 1, source->error));
    TRY(text_own(source->owner, &path, source->error));
    TRY(text_own(source->owner, &name, source->error));
    *fresh = (image_source){.name = name, .referenced_by = path, .model = source->path};
    *image = fresh;
    return LAMBERT_OK;
}

/* No exporter groups thousands, so a comma within a number marks decimals. */
lambert_status source_take_triple(const line_reader *lines, const number_field *fields,
                                  size_t count, bool is_color, vec3 *triple, lambert_error *error) {
    for (size_t i = 0; i < min_size(count, 3); i++) {
        number_field field = fields[i];
        if (fabs(field.value) > FLT_MAX)
            field.kind = FIELD_NOT_FINITE;
        if (!field_has_value(field))
            return FAIL_ON_LINE(error, lines, "\"%.*s\" %s", FIELD_TEXT(field),
                                number_fault(&field));
        if (is_color && field.value < 0)
            return FAIL_ON_LINE(error, lines, "a colour cannot be negative");
    }
    bool is_grey = is_color && count == 1;
    if (count < 3 && !is_grey)
        return FAIL_ON_LINE(error, lines, "expected %s numbers, but found %zu",
                            is_color ? "1 or 3" : "3", count);
    *triple = (vec3){fields[0].value, fields[is_grey ? 0 : 1].value, fields[is_grey ? 0 : 2].value};
    return LAMBERT_OK;
}

lambert_status source_read_triple(const line_reader *lines, const char *text, bool is_color,
                                  vec3 *triple, lambert_error *error) {
    number_field fields[3];
    size_t count = numbers_split(text, fields, 3);
    return source_take_triple(lines, fields, count, is_color, triple, error);
}
