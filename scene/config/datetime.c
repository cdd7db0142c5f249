/* Parses and formats dates and times: ISO 8601, and the usual informal spellings. */
#include "scene/config/keys.h"

#include "base/calendar.h"
#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_OFFSET_S = 14 * HOUR_S };

/* Each take function advances `text` past what it matches. */
static bool take(const char **text, const char *word) {
    const char *rest = text_after(*text, word);
    *text = rest ? rest : *text;
    return rest != NULL;
}

static bool take_digits(const char **text, int least, int most, int *number) {
    int count = 0;
    for (*number = 0; count < most && is_digit(**text); count++)
        *number = 10 * *number + (*(*text)++ - '0');
    return count >= least;
}

static void skip_blanks(const char **text) {
    *text += strspn(*text, BLANKS);
}

/* ---- Dates ---- */

typedef struct date {
    int year, month, day;
    bool is_ambiguous; /* its day and month may be the other way round */
} date;

static void skip_date_marks(const char **text) {
    *text += strspn(*text, BLANKS "-/.,");
}

/* Matches a month's name, or at least its first three letters. */
static bool take_month_name(const char **text, int *month) {
    char word[16] = "";
    size_t length = 0;
    for (; length < sizeof word - 1 && is_letter((*text)[length]); length++)
        word[length] = (*text)[length];
    for (*month = 1; length >= 3 && *month <= 12; ++*month)
        if (text_after(month_name(*month), word))
            return take(text, word);
    return false;
}

/* Matches 2026-06-21, 2026/6/21 or 20260621. */
static bool take_year_first(const char **text, date *d) {
    take_digits(text, 4, 4, &d->year);
    int least = is_digit(**text) ? 2 : 1;
    skip_date_marks(text);
    if (!take_month_name(text, &d->month) && !take_digits(text, least, 2, &d->month))
        return false;
    if (least == 1 && is_digit(**text))
        return false;
    skip_date_marks(text);
    return take_digits(text, least, 2, &d->day);
}

/* Matches 21 June 2026, Jun 21, 2026, 21.6.2026, 21/06/2026 or 6/21/2026. Dates with points put the
 * day first in every country, but those with slashes or dashes do not. */
static bool take_year_last(const char **text, date *d) {
    bool month_first = take_month_name(text, &d->month);
    skip_date_marks(text);
    if (!take_digits(text, 1, 2, &d->day))
        return false;
    bool day_first = **text == '.';
    skip_date_marks(text);
    if (!month_first && !take_month_name(text, &d->month)) {
        if (!take_digits(text, 1, 2, &d->month))
            return false;
        if (!day_first && d->month > 12)
            *d = (date){.month = d->day, .day = d->month};
        d->is_ambiguous = !day_first && d->day <= 12 && d->day != d->month;
    }
    skip_date_marks(text);
    return take_digits(text, 4, 4, &d->year);
}

/* ---- Times ---- */

/* Matches 9:30, 09:30:15.25, 093015 or 09. */
static bool take_clock(const char **text, double *seconds) {
    int hour, minute = 0, second = 0;
    if (!take_digits(text, 1, 2, &hour))
        return false;
    if ((take(text, ":") || is_digit(**text)) && !take_digits(text, 2, 2, &minute))
        return false;
    bool has_seconds = take(text, ":") || is_digit(**text);
    if (has_seconds && !take_digits(text, 2, 2, &second))
        return false;
    *seconds = hour * HOUR_S + minute * MINUTE_S + second;
    if (has_seconds && (take(text, ".") || take(text, ",")))
        for (int place = 1; is_digit(**text); place++)
            *seconds += (*(*text)++ - '0') * pow(10, -place);
    return minute < 60 && second <= 60;
}

/* Applies an optional AM or p.m. False if the hour is then not from 1 to 12. */
static bool take_half_of_day(const char **text, double *seconds) {
    const double half_s = 12 * HOUR_S;
    bool is_pm = take(text, "pm") || take(text, "p.m.");
    if (!is_pm && !take(text, "am") && !take(text, "a.m."))
        return true;
    bool fits = *seconds >= HOUR_S && *seconds < half_s + HOUR_S;
    *seconds = fmod(*seconds, half_s) + (is_pm ? half_s : 0);
    return fits;
}

/* Matches Z, UTC, +02:00, +0200, +2 or UTC+2. */
static bool take_offset(const char **text, double *seconds) {
    *seconds = 0;
    if (take(text, "Z"))
        return true;
    bool named = take(text, "UTC") || take(text, "GMT");
    skip_blanks(text);
    bool west = take(text, "-") || take(text, "\u2013");
    if (!west && !take(text, "+"))
        return named;
    int hours, minutes = 0;
    if (!take_digits(text, 1, strspn(*text, DIGITS) == 3 ? 1 : 2, &hours))
        return false;
    if ((take(text, ":") || is_digit(**text)) && !take_digits(text, 2, 2, &minutes))
        return false;
    *seconds = (west ? -1 : 1) * (hours * HOUR_S + minutes * MINUTE_S);
    return minutes < 60;
}

/* ---- Date and time together ---- */

static bool is_in_calendar(int year, int month, int day) {
    return year >= 1 && month >= 1 && month <= 12 && day >= 1 && day <= days_in_month(year, month);
}

const char *datetime_parse(const char *text, datetime *when) {
    date d = {0};
    double clock_s;
    if (!(strspn(text, DIGITS) >= 4 ? take_year_first(&text, &d) : take_year_last(&text, &d)))
        return "";
    if (d.is_ambiguous)
        return "; its day and month are ambiguous, so put the year first";
    text += strspn(text, BLANKS ",Tt");
    if (!*text)
        return "; add the time of day";
    if (!take_clock(&text, &clock_s))
        return "";
    skip_blanks(&text);
    if (!take_half_of_day(&text, &clock_s))
        return "; with AM or PM, the hours run from 1 to 12";
    skip_blanks(&text);
    if (!*text)
        return "; add the clock's offset from UTC, summer time included, or Z for UTC itself";
    bool names_zone = is_letter(*text);
    if (!take_offset(&text, &when->offset_s) || *text)
        return names_zone ? "; give the offset from UTC, since a zone's name may mean several" : "";
    if (!is_in_calendar(d.year, d.month, d.day))
        return "; the calendar has no such day";
    if (clock_s > DAY_S)
        return "; a day ends at 24:00";
    if (fabs(when->offset_s) > MAX_OFFSET_S)
        return "; no clock is more than 14 hours from UTC";
    double utc_s = (double)day_number(d.year, d.month, d.day) * DAY_S - when->offset_s;
    when->utc_s = (1000 * utc_s + round(1000 * clock_s)) / 1000;
    return NULL;
}

/* ---- Spans of a day ---- */

/* Matches 8, 8.5, 8:30 or 6 pm. */
static bool take_hour(const char **text, double *hour) {
    double seconds = 0;
    size_t length = number_read_plain(*text, hour);
    if ((*text)[length] == ':') {
        if (!take_clock(text, &seconds))
            return false;
    } else if (length > 0) {
        *text += length;
        seconds = *hour * HOUR_S;
    }
    skip_blanks(text);
    if (length == 0 || !take_half_of_day(text, &seconds))
        return false;
    *hour = seconds / HOUR_S;
    return true;
}

bool hours_parse(const char *text, double *from, double *to) {
    if (!take_hour(&text, from))
        return false;
    text += strspn(text, BLANKS ",-");
    if (take(&text, "to") || take(&text, "\u2013"))
        skip_blanks(&text);
    return take_hour(&text, to) && !*text && *from >= 0 && *from < *to && *to <= 24;
}

/* ---- Formatting ---- */

void datetime_format(datetime when, char *text, size_t size) {
    double local_ms = round(1000 * (when.utc_s + when.offset_s));
    time_t whole_s = (time_t)floor(local_ms / 1000);
    struct tm local = {0};
    gmtime_r(&whole_s, &local);
    char fraction[16] = "";
    int ms = (int)(local_ms - 1000 * (double)whole_s), minutes = abs((int)when.offset_s) / MINUTE_S;
    if (ms > 0)
        snprintf(fraction, sizeof fraction, ".%03d", ms);
    snprintf(text, size, "%04d-%02d-%02dT%02d:%02d:%02d%s%c%02d:%02d", local.tm_year + 1900,
             local.tm_mon + 1, local.tm_mday, local.tm_hour, local.tm_min, local.tm_sec, fraction,
             when.offset_s < 0 ? '-' : '+', minutes / 60, minutes % 60);
}
