/* The Gregorian calendar. Months and days count from 1. */
#ifndef BASE_CALENDAR_H
#define BASE_CALENDAR_H

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400 };

/* Days since 1 January 1970. Years are counted from March, which puts the leap day last. */
static inline long day_number(int year, int month, int day) {
    long years = year - (month < 3), months = (month + 9) % 12;
    return 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day -
           719469;
}

static inline int days_in_month(int year, int month) {
    return (int)(day_number(year + month / 12, month % 12 + 1, 1) - day_number(year, month, 1));
}

static inline const char *month_name(int month) {
    static const char *const names[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};
    return names[month - 1];
}

#endif
