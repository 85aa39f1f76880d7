#include "ecosystems/rubygems/ruby/imports.h"

#include "ecosystems/rubygems/ruby/syntax.h"

#include <string.h>

#define FEATURE "require "

/* A `require` binds no name, so all that is ever edited is its string. */
static bool read_imports(G_GNUC_UNUSED const UwSyntax *syntax, G_GNUC_UNUSED TSNode node,
                         G_GNUC_UNUSED GArray *items)
{
    return false;
}

static char *home(const char *key, G_GNUC_UNUSED const char *package)
{
    if (g_str_has_prefix(key, FEATURE))
        return g_strdup(key + strlen(FEATURE));
    return strcmp(key, UW_RUBY_GLOBALS) == 0 ? g_strdup("") : NULL;
}

static bool is_namespace(UwMemberRole role, const char *name)
{
    return role == UW_ROLE_VALUE && g_ascii_isupper(*name);
}

/* Only constants move, and each is at home where it is defined, not where it is inherited. */
static bool offers(const char *namespace, const char *name, const char *owner)
{
    return g_ascii_isupper(*name) && (*namespace == '\0' || strcmp(namespace, owner) == 0);
}

const UwImportOps uw_ruby_imports = {
    .read = read_imports,
    .separator = "::",
    .root = "::",
    .home = home,
    .is_namespace = is_namespace,
    .offers = offers,
};
