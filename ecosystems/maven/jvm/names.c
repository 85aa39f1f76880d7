#include "ecosystems/maven/jvm/names.h"

#include <string.h>

const char *const uw_jvm_universal[] = {"equals", "hashCode",  "toString", "getClass", "notify",
                                        "wait",   "notifyAll", "finalize", NULL};

size_t uw_jvm_package_length(const char *name)
{
    const char *dot = strchr(name, '.');
    while (dot != NULL && !g_ascii_isupper(dot[1]) && dot[1] != '*')
        dot = strchr(dot + 1, '.');
    return dot != NULL ? (size_t)(dot - name) : strlen(name);
}

char *uw_jvm_accessor(const char *verb, const char *property)
{
    bool is_question = g_str_has_prefix(property, "is") && g_ascii_isupper(property[2]);
    if (is_question && strcmp(verb, "get") == 0)
        return g_strdup(property);
    char *name = g_strconcat(verb, property + (is_question ? 2 : 0), NULL);
    name[strlen(verb)] = g_ascii_toupper(name[strlen(verb)]);
    return name;
}
