lambert_layer(lambert_report
  cells.c conditions.c luminaires.c markup.c page.c plan.c plot.c report.c results.c schedule.c
  storey.c style.c year/hours.c year/maps.c year/plans.c year/sheets.c year/spaces.c year/year.c)
