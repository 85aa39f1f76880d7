/* What verify needs to know of an ecosystem: its checks, their reports, and its source code. All
 * of it is pure functions and tables. Shared code runs the checks and judges them. */
#pragma once

#include "core/ecosystem.h"
#include "core/sandbox/command.h"

/* In the order in which they run. */
typedef enum {
    UW_CHECK_BUILD,
    UW_CHECK_TYPECHECK,
    UW_CHECK_LINT,
    UW_CHECK_TEST,
    UW_CHECK_KINDS,
} UwCheckKind;

const char *uw_check_kind_name(UwCheckKind kind);

typedef enum {
    UW_TEST_PASSED,
    UW_TEST_FAILED,
    UW_TEST_SKIPPED,
    UW_TEST_STATUSES,
} UwTestStatus;

const char *uw_test_status_name(UwTestStatus status);

/* The strings are owned. */
typedef struct {
    char *file, *name; /* either may be empty */
    UwTestStatus status;
    char *error; /* may be NULL */
    bool around; /* no test, but a failure around some: of a file, a suite or a hook */
} UwTestResult;

/* The strings are owned. */
typedef struct {
    char *file, *message;
    unsigned line;
} UwCompilerError;

/* What one run of a check reported. The tables are sets that own their keys. */
typedef struct {
    GPtrArray *tests;     /* UwTestResult */
    GPtrArray *errors;    /* UwCompilerError */
    GPtrArray *runners;   /* strings: those that were recognised */
    bool unfinished;      /* a runner started and never reported its end */
    bool partial;         /* a runner gave up on some tests after a failure */
    GHashTable *loaded;   /* "NAME@VERSION" of the watched packages that were loaded */
    GHashTable *ran;      /* the numbers of the probes that ran, as GUINT_TO_POINTER */
    GHashTable *read;     /* "NAME@VERSION" of those that a passing compiler read */
    GHashTable *compiled; /* the files with probes that such a compiler checked against them */
} UwReport;

UwReport *uw_report_new(void);
/* Copies the strings. Borrowed from the report. */
UwTestResult *uw_report_add_test(UwReport *report, const char *file, const char *name,
                                 UwTestStatus status, const char *error);
void uw_report_add_error(UwReport *report, const char *file, unsigned line, const char *message);
/* Adds an error for each match in a log. `pattern` has the groups `file`, `line` and `message`. */
void uw_report_find_errors(UwReport *report, const char *log, const char *pattern);
unsigned uw_report_count(const UwReport *report, UwTestStatus status);
void uw_report_free(UwReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwReport, uw_report_free)

/* A place in the source, and the question whether it ran. Its number is its index. */
typedef struct {
    const char *file;
    size_t offset;
} UwProbe;

/* What a run should measure beyond its tests. All zero for nothing. */
typedef struct {
    UwTree *tree;
    const GPtrArray *packages; /* names */
    const GArray *probes;      /* UwProbe; those of one file are next to each other */
} UwWatch;

/* What a change to a file asks of the evidence. */
typedef enum {
    UW_ROLE_EXEMPT,      /* manifests, lockfiles, docs, examples and plain data */
    UW_ROLE_SOURCE,      /* its changed lines must be proved */
    UW_ROLE_TEST,        /* so must these, and its values must stay */
    UW_ROLE_EXPECTATION, /* a snapshot or a fixture, which must stay */
    UW_ROLE_SETTINGS,    /* it decides what a check looks at */
} UwRole;

typedef enum {
    UW_TOKEN_PUNCTUATION, /* brackets and separators, which never run by themselves */
    UW_TOKEN_NAME,
    UW_TOKEN_VALUE, /* a literal, or a word that makes an assertion */
    UW_TOKEN_OTHER,
} UwTokenKind;

/* A piece of executable code: neither a comment nor a type. */
typedef struct {
    UwSpan span;
    unsigned line;
    UwTokenKind kind;
    bool in_import;
    bool starts; /* the first of a statement or of a function's body */
} UwToken;

struct UwCheckOps {
    /* The workspace's command, or NULL if it has none. The caller owns it. */
    char *(*find)(UwTree *tree, const UwWorkspace *workspace, UwCheckKind kind);
    /* Optional, where commands refer to scripts in a manifest. Gives `after`, which is from
     * uw_tree_new, the definitions that `command` has in `before`, and adds to `redefined` the
     * name of each that differed. */
    void (*pin)(UwTree *before, UwTree *after, const UwWorkspace *workspace, const char *command,
                GPtrArray *redefined);
    /* The range of a tool's versions that the workspace allows, or NULL. The caller owns it. */
    char *(*allowed_tool)(UwTree *tree, const UwWorkspace *workspace, const char *tool);

    /* Shell text that goes before each check, and the files that it finds in UW_SANDBOX_HELPERS.
     * The caller owns the tree. */
    const char *prelude;
    UwTree *(*helpers)(const UwWatch *watch);
    /* Reads what a check left, none of which is trusted. `tree` is what was checked out. */
    void (*read)(const UwOutput *output, UwTree *tree, UwReport *report);
    /* Regular expressions for a log: a line that states an error, a refused connection to
     * loopback, and a failure to reach an outside host. */
    const char *error_line, *refused_loopback, *unreachable_host;

    /* `path` is relative to the workspace. */
    UwRole (*role)(const char *path);
    /* UwToken, in order. Fails for a language that cannot be measured. The caller owns it. */
    GArray *(*tokens)(const char *path, GBytes *text, GError **error);
    /* Whether a compiler that checks this file would object to a wrong name at `span`. */
    bool (*is_type_checked)(GBytes *text, UwSpan span);
    /* Optional: a pattern for what a test that lives in a comment or a docstring expects. */
    const char *example;
};
