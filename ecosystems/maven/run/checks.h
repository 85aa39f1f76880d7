/* The checks of Maven and Gradle builds, as UwCheckOps describes them. */
#pragma once

#include "core/checks.h"

extern const UwCheckOps uw_maven_checks;

/* reports.c */
void uw_jvm_read_reports(const UwOutput *output, UwTree *tree, UwReport *report);

/* reach.c */
UwTree *uw_jvm_helpers(const UwWatch *watch);
void uw_jvm_read_reach(const UwOutput *output, UwTree *tree, UwReport *report);

/* hollow.c */
/* What a side has fetched, as sets of "NAME@VERSION". */
typedef struct {
    GHashTable *poms;              /* those whose packaging is `pom` */
    GHashTable *empty_jars, *jars; /* without and with classes */
} UwJvmStore;
/* Adds to `loaded` the packages without code that the report's other packages speak for. */
void uw_jvm_credit_hollow(const UwJvmStore *store, UwTree *tree, UwReport *report);

/* source.c */
UwRole uw_jvm_role(const char *path);
GArray *uw_jvm_tokens(const char *path, GBytes *text, GError **error);
