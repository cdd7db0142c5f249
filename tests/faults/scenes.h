/* Scenes that take next to no time, and need no optional part of the kernels. */
#ifndef TESTS_FAULTS_SCENES_H
#define TESTS_FAULTS_SCENES_H

#define COARSE "[solver]\nquality = draft\npatch_size = 1\n"

#define FURNITURE                                                                                  \
    "[quad panel]\ncorner = 0.2 0.9 0.2\nedge1 = 0.2 0 0\nedge2 = 0 0 0.2\n"                       \
    "[material panel]\nemission = 50\n"                                                            \
    "[camera]\nposition = 0.5 0.5 0.9\ntarget = 0.5 0.3 0\nwidth = 8\nheight = 8\n"                \
    "[sensors]\ncorner = 0.1 0.1 0.1\nedge1 = 0 0 0.5\nedge2 = 0.5 0 0\nspacing = 0.25\n"          \
    "[light]\nposition = 0.5 0.5 0.5\n"
#define ROOM COARSE "[room]\nmin = 0 0 0\nmax = 1 1 1\n" FURNITURE "intensity = 10\n"

/* Quicker still, since rays soon leave it. */
#define YARD                                                                                       \
    COARSE "[quad floor]\ncorner = 0 0 0\nedge1 = 0 0 1\nedge2 = 1 0 0\n"                          \
           "[quad wall]\ncorner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0\n" FURNITURE
#define STILL_YARD YARD "intensity = 10\n"
#define ANIMATED_YARD YARD "intensity@0 = 10\nintensity@9 = 20\n"

/* With the furniture's two, enough lights to be swept together. */
#define LAMP(x) "[light " #x "]\nposition = 0." #x " 0.6 0.7\nintensity = 1\n"
#define SIX_LAMPS LAMP(1) LAMP(2) LAMP(3) LAMP(4) LAMP(6) LAMP(7)

#define PLATES                                                                                     \
    COARSE "[quad hot]\ncorner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0\n"                            \
           "[quad cold]\ncorner = 0 0 1\nedge1 = 0 1 0\nedge2 = 1 0 0\n"                           \
           "[material hot]\ntemperature = 500\n[material cold]\nheat_flux = 0\n"                   \
           "[sky]\ntemperature = 300\n"                                                            \
           "[camera]\nposition = 3 3 0.5\ntarget = 0 0 0.5\nwidth = 8\nheight = 8\n"

/* A floor with a rug and a mask, a lid, and an obstruction between them. */
#define VIEW3D_ROOM                                                                                \
    "C emit=1\nF 3\nV 1 0 0 0\nV 2 4 0 0\nV 3 4 3 0\nV 4 0 3 0\nV 5 1 1 0\nV 6 2 1 0\nV 7 2 2 0\n" \
    "V 8 3 0 0\nV 9 4 1 0\nV 10 0 0 2\nV 11 0 3 2\nV 12 4 3 2\nV 13 1 1 1\nV 14 2 1 1\n"           \
    "V 15 2 2 1\nS 1 1 2 3 4 0 0 0.8 floor\nS 2 5 6 7 0 1 0 0.9 rug\nM 3 8 9 2 0 1 0 0.9 mask\n"   \
    "S 4 10 11 12 0 0 0 0.9 lid\nO 5 13 14 15 0 0 0 0 shade\n"

#endif
