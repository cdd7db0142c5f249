#include "thermal/viewfactors/sobol.h"

/* The sort order takes this many binary digits of the direction before any of the origin. */
enum { DIRECTION_DIGITS = 3 };

static void add_point(sobol_point *sum, sobol_point term) {
    for (int axis = 0; axis < 4; axis++)
        sum->axis[axis] ^= term.axis[axis];
}

/* One step of Gaussian elimination over GF(2). Leaves a digit set in only the last of the first
 * `count` vectors, so that the highest index bit decides it. Returns how many remain unsorted. */
static int sort_by_digit(sobol_point *vectors, int count, int axis, int digit) {
    int found = 0;
    while (found < count && !(vectors[found].axis[axis] >> digit & 1))
        found++;
    if (found == count)
        return count;
    sobol_point pivot = vectors[found];
    vectors[found] = vectors[--count];
    vectors[count] = pivot;
    for (int i = 0; i < count; i++)
        if (vectors[i].axis[axis] >> digit & 1)
            add_point(&vectors[i], pivot);
    return count;
}

sobol_net sobol_net_of(int bits) {
    /* The primitive polynomials are none, x + 1, x^2 + x + 1 and x^3 + x + 1. */
    sobol_net net = {{{{1, 1, 1, 1}}, {{2, 3, 3, 3}}, {{4, 5, 6, 4}}}};
    for (int i = 3; i < bits; i++) {
        const uint *last = net.vectors[i - 1].axis, *second = net.vectors[i - 2].axis,
                   *third = net.vectors[i - 3].axis;
        net.vectors[i] = (sobol_point){{last[0] << 1, last[1] ^ last[1] << 1,
                                        last[2] ^ second[2] ^ second[2] << 2,
                                        second[3] ^ third[3] ^ third[3] << 3}};
    }
    for (int digit = 0, left = bits; left > 0; digit++)
        for (int axis = 0; axis < (digit < DIRECTION_DIGITS ? 2 : 4); axis++)
            left =
                sort_by_digit(net.vectors, left, axis, axis < 2 ? digit : digit - DIRECTION_DIGITS);
    return net;
}

sobol_point sobol_point_of(const sobol_net *net, uint number) {
    sobol_point point = {{0}};
    for (int bit = 0; number >> bit; bit++)
        if (number >> bit & 1)
            add_point(&point, net->vectors[bit]);
    return point;
}
