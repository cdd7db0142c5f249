lambert_layer(lambert_report
  conditions.c luminaires.c markup.c plan.c plot.c report.c results.c schedule.c storey.c style.c)
