lambert_layer(lambert_check
  check.c forecast.c)
