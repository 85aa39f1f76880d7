#include "app/arguments.h"

#include "core/base/terminal.h"

#include <string.h>

#define AT(member) offsetof(UwArguments, member)

static const struct Option {
    const char *name;
    const char *value; /* NULL for a switch */
    size_t offset;
    UwTakes group; /* 0: every command takes it */
    const char *help;
} options[] = {
    {"impact", NULL, AT(impact), UW_TAKES_SCAN, "also find the lines that each change hits"},
    {"all", NULL, AT(all), UW_TAKES_SCAN, "list every dependency, not only those to act on"},
    {"resolve", NULL, AT(resolve), UW_TAKES_SCAN,
     "have the package manager list the packages that no lockfile holds"},
    {"fail-on", "KIND", AT(fail_on), UW_TAKES_SCAN,
     "exit 1 on any advisory (security) or breaking change (breaking)"},
    {"sarif", NULL, AT(sarif), UW_TAKES_SCAN, "print the advisories and sites as SARIF 2.1.0"},
    {"from", "VERSION", AT(from), UW_TAKES_FROM, "the version in use, where nothing pins it"},
    {"diff", NULL, AT(diff), UW_TAKES_DIFF, "print the edits that `fix` would make to the code"},
    {"base", "REV", AT(base), UW_TAKES_COMMITS, "the commit before the change"},
    {"head", "REV", AT(head), UW_TAKES_COMMITS, "the commit after it (default: HEAD)"},
    {"dry-run", NULL, AT(dry_run), UW_TAKES_DRY_RUN, "do everything, but write no branch"},
    {"no-edits", NULL, AT(no_edits), UW_TAKES_NO_EDITS, "move the version, and edit no code"},
    {"limit", "N", AT(limit), UW_TAKES_LIMIT,
     "work on N upgrades beside the security fixes (default: 5)"},
    {"test", "COMMAND", AT(test), UW_TAKES_CHECKS, "replace the test command; \"\" turns it off"},
    {"typecheck", "COMMAND", AT(typecheck), UW_TAKES_CHECKS, "the same for the typecheck"},
    {"build", "COMMAND", AT(build), UW_TAKES_CHECKS, "the same for the build"},
    {"lint", "COMMAND", AT(lint), UW_TAKES_CHECKS, "the same for the linter"},
    {"install", "COMMAND", AT(install), UW_TAKES_CHECKS, "replace the install command"},
    {"timeout", "SECONDS", AT(timeout), UW_TAKES_CHECKS, "the time that each of those may take"},
    {"workspace", "FOLDER", AT(workspace), UW_TAKES_CHECKS,
     "the project that those options are for (default: the top)"},
    {"as-of", "TIME", AT(as_of), UW_TAKES_AS_OF,
     "know no release after this date or ISO 8601 time"},
    {"offline", NULL, AT(offline), UW_TAKES_OFFLINE, "answer from the cache, however old"},
    {"json", NULL, AT(json), 0, "print one JSON document"},
    {"help", NULL, AT(help), 0, "print this help"},
};

static bool is_taken(const struct Option *option, const UwVerb *verb)
{
    return option->group == 0 || (verb->takes & option->group) != 0;
}

static bool take_operands(UwArguments *arguments, const UwVerb *verb, char **operands,
                          const char *hint, GError **error)
{
    bool options_ended = false;
    for (; *operands != NULL; operands++) {
        if (!options_ended && strcmp(*operands, "--") == 0) {
            options_ended = true;
            continue;
        }
        char **field = verb->needs_package && arguments->package == NULL ? &arguments->package
                       : verb->takes_repository                          ? &arguments->repository
                                                                         : NULL;
        if (field == NULL || *field != NULL)
            return uw_fail(error, UW_ERROR_USAGE, hint, "`%s` is one argument too many", *operands);
        *field = g_strdup(*operands);
    }
    return !verb->needs_package || arguments->package != NULL ||
           uw_fail(error, UW_ERROR_USAGE, hint, "`%s` needs a package", verb->name);
}

bool uw_arguments_parse(UwArguments *arguments, const UwVerb *verb, char **words, GError **error)
{
    GOptionEntry entries[G_N_ELEMENTS(options) + 1] = {0};
    GOptionEntry *entry = entries;
    for (const struct Option *option = options; option < options + G_N_ELEMENTS(options); option++)
        if (is_taken(option, verb))
            *entry++ = (GOptionEntry){
                .long_name = option->name,
                .short_name = option->offset == AT(help) ? 'h' : '\0',
                /* As a file's name, a value keeps its bytes whatever the locale. */
                .arg = option->value != NULL ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
                .arg_data = G_STRUCT_MEMBER_P(arguments, option->offset)};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) rest = g_strdupv(words);
    g_autofree char *hint = g_strdup_printf("see `upwright %s --help`", verb->name);
    g_autoptr(GError) failure = NULL;
    if (g_option_context_parse_strv(context, &rest, &failure))
        return arguments->help || take_operands(arguments, verb, rest + 1, hint, error);
    arguments->json = g_strv_contains((const char *const *)words, "--json");
    failure->message[0] = g_ascii_tolower(failure->message[0]);
    return uw_fail(error, UW_ERROR_USAGE, hint, "%s", failure->message);
}

bool uw_arguments_count(const char *option, const char *text, int fallback, int *count,
                        GError **error)
{
    gint64 number = fallback;
    if (text != NULL && !g_ascii_string_to_signed(text, 10, 1, 1000000, &number, NULL))
        return uw_fail(error, UW_ERROR_USAGE, "give a whole number from 1 up", "--%s is `%s`",
                       option, text);
    *count = (int)number;
    return true;
}

void uw_arguments_print_help(const UwVerb *verb)
{
    uw_print(stdout, UW_STYLE_BOLD, "usage:");
    uw_print(stdout, UW_STYLE_PLAIN, " upwright %s %s%s[OPTION...]\n\n%s\n\n", verb->name,
             verb->operands, *verb->operands != '\0' ? " " : "", verb->details);
    for (const struct Option *option = options; option < options + G_N_ELEMENTS(options);
         option++) {
        g_autofree char *spelt = g_strjoin(" ", option->name, option->value, NULL);
        if (is_taken(option, verb))
            uw_print(stdout, UW_STYLE_PLAIN, "  --%-18s %s\n", spelt, option->help);
    }
}

void uw_arguments_clear(UwArguments *arguments)
{
    g_free(arguments->package);
    g_free(arguments->repository);
    for (const struct Option *option = options; option < options + G_N_ELEMENTS(options); option++)
        if (option->value != NULL)
            g_free(G_STRUCT_MEMBER(char *, arguments, option->offset));
}
