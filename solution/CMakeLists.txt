lambert_layer(lambert_solution readings.c solution.c)
