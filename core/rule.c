#include "core/rule.h"

/* A message is the symbol, `says`, the version and the detail. */
static const struct {
    const char *id;
    UwSeverity severity;
    const char *says;
} kinds[] = {
    [UW_RULE_REMOVED_MODULE] = {"removed-module", UW_SEVERITY_BREAKING, "cannot be imported from"},
    [UW_RULE_MOVED_MODULE] = {"moved-module", UW_SEVERITY_BREAKING, "has another path in"},
    [UW_RULE_UNLOADABLE_MODULE] = {"module-format", UW_SEVERITY_BREAKING,
                                   "cannot be loaded this way in"},
    [UW_RULE_REMOVED_DEFAULT] = {"removed-default", UW_SEVERITY_BREAKING,
                                 "has no default export in"},
    [UW_RULE_REMOVED_EXPORT] = {"removed-export", UW_SEVERITY_BREAKING, "is no longer exported by"},
    [UW_RULE_REMOVED_MEMBER] = {"removed-member", UW_SEVERITY_BREAKING, "no longer exists in"},
    [UW_RULE_REMOVED_KEY] = {"removed-option", UW_SEVERITY_BREAKING, "is no longer an option in"},
    [UW_RULE_REMOVED_INDEX] = {"removed-index-signature", UW_SEVERITY_BREAKING,
                               "relied on an index signature that is gone in"},
    [UW_RULE_UNDECLARED] = {"undeclared-member", UW_SEVERITY_BEHAVIOR, "is no longer declared in"},
    [UW_RULE_ONLY_DECLARED] = {"only-declared", UW_SEVERITY_BEHAVIOR,
                               "is still declared, but is gone from the code of"},
    [UW_RULE_REMOVED_OVERRIDE] = {"removed-override", UW_SEVERITY_BEHAVIOR,
                                  "is overridden here, but no longer exists in"},
    [UW_RULE_CHANGED_OVERRIDE] = {"changed-override", UW_SEVERITY_BREAKING,
                                  "is supplied here, and has another signature in"},
    [UW_RULE_REQUIRED_MEMBER] = {"required-member", UW_SEVERITY_BREAKING, "must be implemented in"},
    [UW_RULE_NOW_RAISES] = {"always-raises", UW_SEVERITY_BREAKING, "only raises an error in"},
    [UW_RULE_UNCOVERED] = {"uncovered-member", UW_SEVERITY_BREAKING,
                           "has more than the code here covers in"},
    [UW_RULE_FEATURE_OFF] = {"disabled-feature", UW_SEVERITY_BREAKING,
                             "needs a feature that is not on in"},
    [UW_RULE_NOW_FINAL] = {"now-final", UW_SEVERITY_BREAKING, "is final in"},
    [UW_RULE_NO_CONSTRUCTOR] = {"not-constructible", UW_SEVERITY_BREAKING,
                                "can no longer be constructed in"},
    [UW_RULE_NEW_EXCEPTION] = {"new-exception", UW_SEVERITY_BREAKING,
                               "throws what is not handled here in"},
    [UW_RULE_REMOVED_EXCEPTION] = {"removed-exception", UW_SEVERITY_BEHAVIOR,
                                   "no longer throws what is caught here in"},
    [UW_RULE_NOT_CALLABLE] = {"not-callable", UW_SEVERITY_BREAKING, "can no longer be called in"},
    [UW_RULE_NOT_CONSTRUCTIBLE] = {"not-constructible", UW_SEVERITY_BREAKING,
                                   "is no longer a class in"},
    [UW_RULE_REQUIRED_PARAMETER] = {"required-parameter", UW_SEVERITY_BREAKING,
                                    "needs more arguments in"},
    [UW_RULE_REQUIRED_UNLESS_VOID] = {"required-generic-parameter", UW_SEVERITY_BEHAVIOR,
                                      "needs an argument, unless its type is void, in"},
    [UW_RULE_REMOVED_PARAMETER] = {"removed-parameter", UW_SEVERITY_BREAKING,
                                   "takes fewer arguments in"},
    [UW_RULE_MOVED_PARAMETER] = {"moved-parameter", UW_SEVERITY_BEHAVIOR,
                                 "orders its parameters differently in"},
    [UW_RULE_RETYPED_PARAMETER] = {"rejected-argument", UW_SEVERITY_BREAKING,
                                   "takes another type in"},
    [UW_RULE_MAYBE_RETYPED_PARAMETER] = {"changed-parameter", UW_SEVERITY_BEHAVIOR,
                                         "takes another type in"},
    [UW_RULE_REQUIRED_KEY] = {"required-option", UW_SEVERITY_BREAKING, "is required in"},
    [UW_RULE_REJECTED_VALUE] = {"rejected-value", UW_SEVERITY_BREAKING,
                                "no longer accepts this value in"},
    [UW_RULE_NOW_ASYNC] = {"now-async", UW_SEVERITY_BREAKING, "is asynchronous in"},
    [UW_RULE_MAYBE_ASYNC] = {"declared-async", UW_SEVERITY_BEHAVIOR,
                             "is newly declared asynchronous in"},
    [UW_RULE_RETYPED] = {"changed-type", UW_SEVERITY_BEHAVIOR, "gives another type in"},
    [UW_RULE_RESULT_COUNT] = {"changed-results", UW_SEVERITY_BREAKING,
                              "gives another number of results in"},
    [UW_RULE_NOTED] = {"release-note", UW_SEVERITY_BEHAVIOR, "has changed, by the notes of"},
    [UW_RULE_LOST_GUARANTEE] = {"lost-guarantee", UW_SEVERITY_BEHAVIOR, "no longer guarantees in"},
    [UW_RULE_DEPRECATED] = {"deprecated", UW_SEVERITY_DEPRECATED, "is deprecated in"},
};

UwRule *uw_rule_new(UwRuleKind kind, const char *symbol, const char *version, const char *detail)
{
    UwRule *rule = g_new(UwRule, 1);
    *rule = (UwRule){
        .kind = kind,
        .id = kinds[kind].id,
        .severity = kinds[kind].severity,
        .symbol = g_strdup(symbol),
        .message = g_strdup_printf("`%s` %s %s%s%s", symbol, kinds[kind].says, version,
                                   detail != NULL ? ": " : "", detail != NULL ? detail : ""),
    };
    return rule;
}

UwSite *uw_rule_add_site(const UwRule *rule, GPtrArray *sites, const char *file)
{
    UwSite *site = uw_sites_add(sites, file);
    site->symbol = g_strdup(rule->symbol);
    site->message = g_strdup(rule->message);
    site->rule = g_strdup(rule->id);
    site->replacement = g_strdup(rule->replacement);
    site->home = g_strdup(rule->home);
    site->declined = g_strdup(rule->declined);
    site->is_import = rule->kind == UW_RULE_MOVED_MODULE;
    site->is_module = rule->is_module;
    site->kept_name = rule->kept_name;
    site->needs_choice = rule->needs_choice;
    site->quote = uw_quote_copy(&rule->quote);
    site->severity = rule->severity;
    return site;
}

void uw_rule_free(UwRule *rule)
{
    if (rule == NULL)
        return;
    g_free(rule->symbol);
    g_free(rule->message);
    g_free(rule->replacement);
    g_free(rule->home);
    g_free(rule->declined);
    uw_quote_clear(&rule->quote);
    g_free(rule);
}
