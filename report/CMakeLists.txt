lambert_layer(lambert_report
  conditions.c html.c luminaires.c plan.c plot.c power.c report.c results.c schedule.c site.c
  style.c svg.c)
