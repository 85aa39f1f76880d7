/* What the user's own files and variables set for a manager. Only these hold credentials. */
#pragma once

#include "ecosystems/pypi/project.h"

/* What the user has for one index. Each string may be NULL, and belongs to the reader. */
typedef struct {
    const char *name; /* as variables spell it: MY_INDEX */
    const char *url, *username, *password, *ca_file;
} UwPypiAccount;

typedef struct {
    UwPypiProject *variables, *files; /* the reader's */
    GPtrArray *accounts;              /* UwPypiAccount */
    const char *ca_file;              /* for every index; may be NULL */
} UwPypiUser;

/* Borrowed from the reader. */
const UwPypiUser *uw_pypi_user_of(UwPypiReader *reader, const char *manager);
/* The account for an index's name, which may be NULL; else NULL. Borrowed. */
const UwPypiAccount *uw_pypi_user_account(const UwPypiUser *user, const char *name);
void uw_pypi_user_free(UwPypiUser *user);
