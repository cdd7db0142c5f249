lambert_layer(lambert_check
  check.c faces.c forecast.c)
