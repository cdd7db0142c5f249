#include "base/locale.h"

#include <stdio.h>

/* If newlocale fails, uselocale gets no locale and changes nothing. */
c_locale c_locale_enter(void) {
    locale_t own = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (c_locale){own, uselocale(own)};
}

void c_locale_leave(c_locale entered) {
    uselocale(entered.callers);
    if (entered.own)
        freelocale(entered.own);
}

int plain_vprint(char *text, size_t size, const char *format, va_list values) {
    c_locale entered = c_locale_enter();
    int length = vsnprintf(text, size, format, values);
    c_locale_leave(entered);
    return length;
}

int plain_print(char *text, size_t size, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = plain_vprint(text, size, format, values);
    va_end(values);
    return length;
}
