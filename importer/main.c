/* lambert-import: the child process in which the library runs Assimp and tinyexr. */
#include "importer/importer.h"

#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    if (count == 3)
        child_serve(arguments[2], strcmp(arguments[1], "exr") == 0 ? answer_exr : answer_model);
    fputs(CHILD_PROGRAM " is started by lambert, to read FBX, 3DS, Collada and EXR files.\n",
          stderr);
    return 2;
}
