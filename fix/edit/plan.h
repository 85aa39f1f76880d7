/* The edits to one file while they are worked out. moves.c decides what each site and import
 * becomes, statements.c writes the imports, and plan.c applies it all. */
#pragma once

#include "core/site.h"
#include "fix/edit/source.h"

typedef struct {
    UwSpan span;
    char *text;
    bool mends;   /* whatever was wrong inside `span` is gone with it */
    size_t start; /* in the edited text */
} UwSplice;

typedef struct UwEntry UwEntry;

/* An import that the edited file must have. The strings are interned. */
typedef struct {
    const UwEntry *beside;
    const char *form, *module, *name;
    bool is_named;
    UwSpan existing;        /* the entry that is it already; or else */
    const UwSplice *splice; /* what adds it */
} UwNeed;

/* An import of the file, and what becomes of it. The strings are interned. */
struct UwEntry {
    const UwImportItem *item;
    const char *local;  /* the word that it binds; may be NULL */
    const char *prefix; /* what is to stand for the first `replaced` parts; NULL if they stay */
    unsigned replaced;
    const char *name; /* what is to stand for the last part, perhaps with an alias; or NULL */
    bool is_released; /* a use has left it */
    bool is_needed;   /* a use has come to it */
    bool leaves;      /* its entry is removed */
    const UwNeed *heir;
};

typedef struct {
    UwSourceFile *file;
    const UwImportOps *ops;
    GPtrArray *entries; /* UwEntry, in order */
    GPtrArray *needs;   /* UwNeed */
    GPtrArray *splices; /* UwSplice */
    GHashTable *claims; /* each word that a new import binds, to what it stands for */
} UwEditPlan;

/* Borrows the file. */
UwEditPlan *uw_edit_plan_new(UwSourceFile *file);
void uw_edit_plan_free(UwEditPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwEditPlan, uw_edit_plan_free)

/* Copies the text. A splice inside another is void. Borrowed. */
UwSplice *uw_edit_plan_splice(UwEditPlan *plan, UwSpan span, const char *text, bool mends);
/* Asks for an import, unless the same was asked for that scope. Borrowed. */
const UwNeed *uw_edit_plan_need(UwEditPlan *plan, UwNeed need);
/* The first `count` parts of the path as it is written, or as it is to be. Interned. */
const char *uw_entry_path(const UwEditPlan *plan, const UwEntry *entry, unsigned count,
                          bool as_new);
/* How many parts of the path name the module. */
unsigned uw_entry_module_parts(const UwEntry *entry);
UwSpan uw_entry_scope(const UwEntry *entry);

/* Each of these returns why it cannot be done, or NULL. `name` is to stand for the site's bytes,
 * and has an alias if `needs_alias`. */
const char *uw_edit_plan_name(UwEditPlan *plan, const UwSite *site, const char *name,
                              bool needs_alias);
const char *uw_edit_plan_module(UwEditPlan *plan, const UwSite *site);
/* For a site with a `decision`. `sites` are all that are edited. */
const char *uw_edit_plan_drop(UwEditPlan *plan, const UwSite *site, const GPtrArray *sites);
/* After the last site. */
void uw_edit_plan_write_imports(UwEditPlan *plan);

/* The edited text. Fails if two splices cross. */
GBytes *uw_edit_plan_apply(UwEditPlan *plan, GError **error);
/* Whether the edited file has each import that was asked for. */
bool uw_edit_plan_is_met(const UwEditPlan *plan, UwSourceFile *edited);
/* Once it is applied: where a site is now. Sets `is_gone` if a splice that mends has replaced it.
 */
UwSpan uw_edit_plan_locate(const UwEditPlan *plan, const UwSite *site, bool *is_gone);
/* Likewise for a dropped argument: where its callee is, as that is what a test can run. */
UwSpan uw_edit_plan_locate_call(const UwEditPlan *plan, const UwSite *site);
