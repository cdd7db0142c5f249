/* Printing in the C locale, so that numbers have a decimal point whatever the program's locale. */
#ifndef BASE_LOCALE_H
#define BASE_LOCALE_H

#include "base/error.h"

#include <locale.h>
#include <stdarg.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

typedef struct c_locale {
    locale_t own, callers;
} c_locale;

/* Switch the calling thread, and no other, to the C locale and back. */
c_locale c_locale_enter(void);
void c_locale_leave(c_locale entered);

/* snprintf and vsnprintf in the C locale. */
int plain_print(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
int plain_vprint(char *text, size_t size, const char *format, va_list values) PRINTF_LIKE(3, 0);

#endif
