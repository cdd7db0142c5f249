/* Scans XML in place. A tag is given by the text after its opening bracket, and an attribute's
 * value by the text after its opening quote. */
#ifndef IMPORTER_COLLADA_XML_H
#define IMPORTER_COLLADA_XML_H

#include "importer/importer.h"

#define SPACE " \t\r\n"

const char *next_tag(const char *text);
bool is_tag(const char *tag, const char *name);

/* Gives the start of the named attribute's value, or NULL. Without a name, gives the tag's end. */
const char *find_attribute(const char *tag, const char *name);

int value_length(const char *value);
bool refers_to(const char *url, const char *id);

/* What follows a tag's closing bracket. */
const char *end_of(const char *tag);

const char *content_of(const char *tag);
bool is_empty(const char *tag);

/* Some exporters write decimal commas. */
bool take_number(const char **text, double *number);

void scan_numbers(const char *text, double *numbers, size_t count);

lambert_status copy_value(const importer *im, const char *value, const char **copy);

/* Looks up an attribute's value, if there is one, after `skipped` characters. */
lambert_status look_up(const importer *im, const name_table *table, const char *value,
                       size_t skipped, size_t *found);

#endif
