lambert_layer(lambert_solution solution.c)
