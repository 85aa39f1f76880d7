/* A rule: one thing that a change does to a symbol, and what to do about it. */
#pragma once

#include "core/site.h"

typedef enum {
    UW_RULE_REMOVED_MODULE,
    UW_RULE_MOVED_MODULE,
    UW_RULE_UNLOADABLE_MODULE,
    UW_RULE_REMOVED_DEFAULT,
    UW_RULE_REMOVED_EXPORT,
    UW_RULE_REMOVED_MEMBER,
    UW_RULE_REMOVED_KEY,
    UW_RULE_REMOVED_INDEX,
    UW_RULE_UNDECLARED,
    UW_RULE_ONLY_DECLARED,
    UW_RULE_REMOVED_OVERRIDE,
    UW_RULE_CHANGED_OVERRIDE,
    UW_RULE_REQUIRED_MEMBER,
    UW_RULE_NOW_RAISES,
    UW_RULE_UNCOVERED,
    UW_RULE_FEATURE_OFF,
    UW_RULE_NOW_FINAL,
    UW_RULE_NO_CONSTRUCTOR,
    UW_RULE_NEW_EXCEPTION,
    UW_RULE_REMOVED_EXCEPTION,
    UW_RULE_NOT_CALLABLE,
    UW_RULE_NOT_CONSTRUCTIBLE,
    UW_RULE_REQUIRED_PARAMETER,
    UW_RULE_REQUIRED_UNLESS_VOID,
    UW_RULE_REMOVED_PARAMETER,
    UW_RULE_MOVED_PARAMETER,
    UW_RULE_RETYPED_PARAMETER,
    UW_RULE_MAYBE_RETYPED_PARAMETER,
    UW_RULE_REQUIRED_KEY,
    UW_RULE_REJECTED_VALUE,
    UW_RULE_NOW_ASYNC,
    UW_RULE_MAYBE_ASYNC,
    UW_RULE_RETYPED,
    UW_RULE_RESULT_COUNT,
    UW_RULE_LOST_GUARANTEE,
    UW_RULE_NOTED,
    UW_RULE_DEPRECATED,
} UwRuleKind;

/* Every string is owned, and those not marked may be NULL. */
typedef struct {
    UwRuleKind kind;
    const char *id; /* static */
    UwSeverity severity;
    char *symbol;      /* required: "Command.outputHelp" */
    char *message;     /* required */
    char *replacement; /* the name to write in place of the symbol's last part */
    /* Where `replacement` is, if not where the symbol was: a module or a namespace as the language
     * spells it in full ("pkg/sub", "pkg.sub", "pkg::sub", "Pkg::Sub"). The name may be the same.
     */
    char *home;
    const char *kept_name; /* interned: what an import must be called; or the name of `home` */
    bool is_module;        /* `replacement` is a module inside `home` */
    char *declined;        /* why the replacement is not proved */
    bool needs_choice;     /* there are several successors */
    bool has_no_successor; /* of a keyword: nothing takes its place, so it may be dropped */
    UwQuote quote;
} UwRule;

/* `version` is the release that brings the change; `detail`, which may be NULL, ends the message.
 */
UwRule *uw_rule_new(UwRuleKind kind, const char *symbol, const char *version, const char *detail);
/* Adds a site that says what the rule says. Borrowed from `sites`. */
UwSite *uw_rule_add_site(const UwRule *rule, GPtrArray *sites, const char *file);
void uw_rule_free(UwRule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwRule, uw_rule_free)
