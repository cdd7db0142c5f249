/* lambert-import: the child process in which the library runs Assimp, Draco and tinyexr, and builds
 * kernels. */
#include "importer/importer.h"
#include "scene/model/gltf/draco.h"

#include <stdio.h>
#include <string.h>

static child_handler *handler_of(const char *job) {
    return strcmp(job, "exr") == 0       ? answer_exr
           : strcmp(job, "draco") == 0   ? answer_draco
           : strcmp(job, "kernels") == 0 ? answer_kernels
                                         : answer_model;
}

int main(int count, char **arguments) {
    if (count == 3)
        child_serve(arguments[2], handler_of(arguments[1]));
    fputs(CHILD_PROGRAM " is started by lambert, to read FBX, 3DS, Collada, Draco and EXR files.\n",
          stderr);
    return 2;
}
