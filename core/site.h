/* Sites: the lines that a change hits. Edits: the lines that Upwright changed. */
#pragma once

#include "core/base/text.h"

/* Word for word. Both are NULL where there is none. */
typedef struct {
    char *text;
    char *source; /* "marked@4.0.7/CHANGELOG.md:12" */
    char *link;   /* to its section; may be NULL */
} UwQuote;

typedef enum {
    UW_SEVERITY_BREAKING,
    UW_SEVERITY_DEPRECATED,
    UW_SEVERITY_BEHAVIOR,
} UwSeverity;

typedef enum {
    UW_RESOLVED_COMPILER,
    UW_RESOLVED_TYPE,
    UW_RESOLVED_IMPORT,
    UW_RESOLVED_NAME, /* the name alone matches; never edited by a rule */
} UwResolution;

typedef struct UwSite UwSite;
typedef struct UwEdit UwEdit;

/* Every string is owned. */
struct UwSite {
    char *file;
    UwSpan span;         /* the name that is hit */
    UwSpan moved;        /* `span` after the edits to its file; empty if there are none */
    unsigned moved_line; /* likewise; else 0 */
    UwPosition position;
    char *symbol;
    char *message;
    char *rule;        /* its id */
    char *replacement; /* NULL if none is known */
    char *home;        /* of the replacement, if it is elsewhere: see UwRule */
    UwQuote quote;
    UwSeverity severity;
    UwResolution resolved;
    bool is_indirect;  /* uses what another site names: it is proved, but not listed */
    bool edited;       /* a rule has mended it */
    char *declined;    /* why a known replacement was not applied; may be NULL */
    char *decision;    /* the mend is to drop this named argument, which a reviewer must weigh */
    bool needs_choice; /* someone must choose among several successors */

    /* For the editor. */
    bool is_import;        /* the span is a whole import, and the replacement its specifier */
    bool is_binding;       /* the span is the local name of a module, or of its default export */
    bool is_bare;          /* no import or qualifier names it: it is in scope with its owner */
    bool is_module;        /* see UwRule */
    const char *kept_name; /* likewise */
    const char *joiner;    /* interned: where the name also names a local, what joins new and old */
    bool frees_name;       /* that local can take the new name, with every site that follows it */
    const UwSite *follows; /* of a local's use: the site that binds it. Borrowed */
    UwEdit *edit;          /* that mended it; may be NULL. Borrowed */
};

typedef enum {
    UW_BY_MANAGER,
    UW_BY_RULE,
} UwEditor;

/* Every string is owned. */
struct UwEdit {
    char *file;
    unsigned line; /* after the edit; 0 for a whole file, such as a lockfile */
    UwEditor by;
    char *rule;     /* NULL for the manager's */
    char *summary;  /* "`a` became `b`" */
    char *decision; /* what a reviewer must agree to, as it may change behaviour; may be NULL */
    UwQuote quote;
    bool is_compilers; /* the toolchain worked it out */
};

/* Lists that own their elements. A new element is zeroed but for its file, and borrowed. */
GPtrArray *uw_sites_new(void);
UwSite *uw_sites_add(GPtrArray *sites, const char *file);
GPtrArray *uw_edits_new(void);
UwEdit *uw_edits_add(GPtrArray *edits, const char *file, unsigned line, UwEditor by);

UwQuote uw_quote_copy(const UwQuote *quote);
void uw_quote_clear(UwQuote *quote);

const char *uw_severity_name(UwSeverity severity);
const char *uw_resolution_name(UwResolution resolution);
const char *uw_editor_name(UwEditor editor);
