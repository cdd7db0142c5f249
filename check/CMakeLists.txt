lambert_layer(lambert_check
  check.c faces.c findings.c forecast.c)
