/* JSON output, through cJSON. */
#ifndef APP_JSON_H
#define APP_JSON_H

#include <cJSON.h>

#include "app/console.h"

/* Writes a document to a file, or to standard output if `path` is NULL, and deletes it.
 * `complete` says whether there was memory for all its parts. */
lambert_status json_finish(cJSON *document, bool complete, const char *path, lambert_error *error);

/* Adds untrusted text to an object. Control characters and bytes that are not UTF-8 become '?'. */
bool json_add_text(cJSON *object, const char *key, const char *text);

#endif
