/* The difference between two releases, worked out step by step along the code's uses. Everything
 * returned belongs to the diff. Shared by diff.c (members), diff_calls.c and diff_deep.c. */
#pragma once

#include "core/graph.h"
#include "core/language.h"
#include "core/rule.h"
#include "impact/view.h"

/* Something of the package's, as it is and as it will be. Equal values are the same pointer. */
typedef struct {
    const UwView *old, *new;
    const char *label; /* "Command.opts" */
    UwResolution resolved;
    bool is_module;
    bool was_own_default, is_own_default; /* of a module: see UW_MEMBER_OWN_DEFAULT */
    bool is_keywords;                     /* the arguments that a call passes by name */
} UwValue;

/* What one step from a value comes to. Each pointer may be NULL. */
typedef struct {
    const UwValue *value;
    const UwRule *rule;
    const char *doubt; /* why the step cannot be judged */
    bool leaks;        /* it reaches into the value in a way that is not followed */
    bool is_absent;    /* the installed release does not have it */
} UwEffect;

typedef struct UwBetween UwBetween;
typedef struct UwHomes UwHomes;

typedef struct {
    const UwEcosystem *ecosystem;
    const char *package, *import_name, *from, *to;
    const UwSurface *old, *new;
    const GPtrArray *renames; /* UwRename, from the target's notes */
    const GPtrArray *noted;   /* UwNotedRelease, likewise */
    UwViewer *viewer;
    UwHomes *homes;
    bool ignores_declarations; /* as the surfaces were read */
    const char *new_name;      /* that the target is imported by, where it is another */
    bool is_whole;             /* all is compared, whatever the code uses */
    bool is_same_text; /* the declarations are, so what they leave unclear has not changed */

    UwBetween *between; /* set only while the code's own uses are followed, as it downloads */

    GHashTable *spelt;       /* see UwLanguageOps.spells_members; may be NULL. Borrowed. */
    GHashTable *loose_names; /* the only members that an escape can reach; NULL for all. Owned. */

    GHashTable *loose_seen; /* with those: what any escape has led to, which is compared once */

    /* Set by uw_diff_init. */
    GHashTable *values, *steps, *differences;
    GPtrArray *rules;
    size_t compared; /* pairs, by all of uw_diff_anything */
    GStringChunk *strings;
} UwDiff;

void uw_diff_init(UwDiff *diff);
void uw_diff_clear(UwDiff *diff);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwDiff, uw_diff_clear)

UwEffect uw_diff_module(UwDiff *diff, const char *key, const char *specifier);
/* `name` is NULL for the roles without names. */
UwEffect uw_diff_member(UwDiff *diff, const UwValue *value, UwMemberRole role, const char *name);
/* A member that the code supplies, where the package expects `value`. */
UwEffect uw_diff_key(UwDiff *diff, const UwValue *value, const char *name);
/* Adds a UwRule for each key that `value` newly requires and `object` lacks. May give a doubt. */
const char *uw_diff_required_keys(UwDiff *diff, const UwValue *value, const UwTerm *object,
                                  GPtrArray *rules);
/* A literal or a function of the code's, where the package expects `value`. */
UwEffect uw_diff_fit(UwDiff *diff, const UwValue *value, const UwTerm *given);

/* The signatures of a function that can apply. */
typedef struct {
    const UwValue *callee;
    GArray *old, *new; /* UwSignature */
} UwOverloads;

/* Those that fit `call`; for NULL, all of a callback's. Gives the result. */
UwEffect uw_diff_call(UwDiff *diff, const UwValue *callee, const UwTerm *call, UwOverloads *chosen);
UwEffect uw_diff_parameter(UwDiff *diff, const UwOverloads *chosen, unsigned index);
/* What `this` is inside a callback, or NULL. */
const UwValue *uw_diff_receiver(UwDiff *diff, const UwOverloads *chosen);
/* What the call may pass by name, as an object; NULL if the installed signature is not known. */
const UwValue *uw_diff_keywords(UwDiff *diff, const UwOverloads *chosen);
void uw_overloads_clear(UwOverloads *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwOverloads, uw_overloads_clear)

/* Where types have names (diff_types.c). `given` gives the package's values at an argument. */
const UwRule *uw_diff_arguments(UwDiff *diff, const UwOverloads *chosen, const UwTerm *call,
                                const GPtrArray *(*given)(const UwTerm *argument));
/* For a function of the code's with `count` parameters, that stands in for the callee. */
const UwRule *uw_diff_override(UwDiff *diff, const UwOverloads *chosen, unsigned count);
bool uw_signature_has_count(const UwSignature *signature, unsigned count);
/* Whether what overrides `old` also overrides one of `signatures`. */
bool uw_diff_keeps_override(const UwDiff *diff, const UwSignature *old, const GArray *signatures);
/* Drops the target's signatures that are new, if all of the installed ones remain. */
void uw_diff_keep_twins(const UwDiff *diff, UwOverloads *chosen);
/* "B, where it was A" if what the code receives is no A any more; or NULL. */
const char *uw_diff_renamed_type(UwDiff *diff, const UwValue *value);
/* Whether it has members, and all are abstract. */
bool uw_view_is_interface(const UwView *view);
/* The rule for a call that gives more or fewer results than it did, or NULL. */
const UwRule *uw_diff_results(UwDiff *diff, const UwValue *result);
/* Where members have a `spelling` (diff_spelling.c). Each gives NULL if nothing differs. */
const UwRule *uw_diff_respelt(UwDiff *diff, UwRuleKind kind, const char *label, const char *was,
                              const char *is);
/* For the first of the installed signatures that has no like in the target. */
const UwRule *uw_diff_respelt_call(UwDiff *diff, const UwOverloads *chosen);
/* For a list of cases that the code covers: see UW_TERM_EXHAUSTIVE. */
const UwRule *uw_diff_uncovered(UwDiff *diff, const UwValue *cases, const char *label,
                                bool is_open);
/* Whether the view does not tell what it is. */
bool uw_view_is_vague(const UwView *view);

/* For a value whose uses are unknown: the first thing in it that could break one, or NULL.
 * `is_input` is for one that the code supplies. */
const char *uw_diff_anything(UwDiff *diff, const UwValue *value, bool is_input);

typedef struct {
    const char *module; /* as users know it */
    const UwRule *rule;
} UwDifference;

/* Adds a UwDifference for all that changed in the modules that were read. */
void uw_diff_everything(UwDiff *diff, GArray *differences, UwGaps *gaps);

/* Among the diff's own files. */
const char *uw_diff_say(UwDiff *diff, const char *format, ...) G_GNUC_PRINTF(2, 3);
UwRule *uw_diff_rule(UwDiff *diff, UwRuleKind kind, const char *symbol, const char *detail);
/* NULL if a view is, or if both are one thing of a dependency that stays. */
const UwValue *uw_diff_value(UwDiff *diff, UwValue value);
/* The label of a member that `owner`, which may be empty, declares. */
const char *uw_diff_label(UwDiff *diff, const UwValue *value, const char *owner, const char *name);
/* Why nothing can be said of `label` in `view`, or NULL if that is all in sight. */
const char *uw_diff_unseen(UwDiff *diff, const UwView *view, const char *label);
/* Whether some of the value cannot be seen, and all of that is made from the same text in both
 * releases. */
bool uw_diff_is_same_source(const UwValue *value);
/* Whether a mark is new, or has gone from a warning to an error. Either may be NULL. */
bool uw_mark_is_graver(const UwMember *new, const UwMember *old);
/* Whether nothing is known of the value, and its uses are left to impact/names.h. */
bool uw_diff_is_loose(const UwDiff *diff, const UwValue *value);
/* A mark, if each of the UwSignature has one; else NULL. */
const UwMember *uw_signatures_mark(const GArray *signatures);
UwRule *uw_diff_deprecation(UwDiff *diff, const char *symbol, const UwMember *mark);
typedef enum {
    UW_IS_AWAITED = 1 << 0,
    UW_WAS_OPTIONAL = 1 << 1
} UwRetypeFlags;
/* The rule for a value that the code receives and that is of another type now, or NULL. */
const UwRule *uw_diff_retyped(UwDiff *diff, const UwValue *value, UwRetypeFlags flags);
/* `text` is a string's, or NULL. */
bool uw_view_accepts(const UwView *view, const char *primitive, const char *text);
