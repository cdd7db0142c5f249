/* lambert-import: the child process in which the library runs Assimp, Draco and tinyexr. */
#include "importer/importer.h"
#include "scene/model/gltf/draco.h"

#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    if (count == 3)
        child_serve(arguments[2], strcmp(arguments[1], "exr") == 0     ? answer_exr
                                  : strcmp(arguments[1], "draco") == 0 ? answer_draco
                                                                       : answer_model);
    fputs(CHILD_PROGRAM " is started by lambert, to read FBX, 3DS, Collada, Draco and EXR files.\n",
          stderr);
    return 2;
}
