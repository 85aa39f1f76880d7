#include "notice/advisories/cvss.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* The weight of the letter that follows `metric`; NAN if there is none. */
static double weight(const char *vector, const char *metric, const char *letters,
                     const double *weights)
{
    const char *at = strstr(vector, metric);
    const char *letter = at != NULL ? strchr(letters, at[strlen(metric)]) : NULL;
    return letter != NULL && *letter != '\0' ? weights[letter - letters] : NAN;
}

double uw_cvss_score(const char *vector)
{
    if (vector == NULL || !g_str_has_prefix(vector, "CVSS:3."))
        return -1;
    bool changed = strstr(vector, "/S:C") != NULL;
    double kept = 1;
    for (const char *const *metric = (const char *const[]){"/C:", "/I:", "/A:", NULL};
         *metric != NULL; metric++)
        kept *= 1 - weight(vector, *metric, "HLN", (const double[]){0.56, 0.22, 0});
    double lost = 1 - kept;
    double impact = changed ? 7.52 * (lost - 0.029) - 3.25 * pow(lost - 0.02, 15) : 6.42 * lost;
    const double privileges[] = {0.85, changed ? 0.68 : 0.62, changed ? 0.5 : 0.27};
    double ease = 8.22 * weight(vector, "/AV:", "NALP", (const double[]){0.85, 0.62, 0.55, 0.2}) *
                  weight(vector, "/AC:", "LH", (const double[]){0.77, 0.44}) *
                  weight(vector, "/PR:", "NLH", privileges) *
                  weight(vector, "/UI:", "NR", (const double[]){0.85, 0.62});
    if (isnan(impact + ease))
        return -1;
    if (impact <= 0)
        return 0;
    return ceil(fmin((changed ? 1.08 : 1) * (impact + ease), 10) * 10 - 1e-6) / 10;
}
