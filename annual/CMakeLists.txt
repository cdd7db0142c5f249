lambert_layer(lambert_annual
  blinds.c coefficients.c hours.c metrics.c reflected.c skies.c straight.c tracing.c year.c)
lambert_embed(lambert_annual hour_kernels ${LAMBERT_TRACING_LIBRARY} annual/types.h annual/hours.cl)
