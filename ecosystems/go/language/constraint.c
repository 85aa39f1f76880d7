#include "ecosystems/go/language/constraint.h"

#include "core/base/path.h"
#include "core/base/text.h"

#include <string.h>

#define DEPTH_LIMIT 50
#define OTHER_SYSTEMS                                                                             \
    "aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|nacl|netbsd|openbsd|plan9|solaris|" \
    "wasip1|windows|zos"
#define OTHER_PROCESSORS \
    "386|arm|arm64|loong64|mips(64)?(le)?|ppc(64(le)?)?|riscv64|s390x|sparc64|wasm"

static bool take(const char **at, const char *sign)
{
    *at += strspn(*at, " \t");
    const bool is_next = strncmp(*at, sign, strlen(sign)) == 0;
    *at += is_next ? strlen(sign) : 0;
    return is_next;
}

static bool holds_any(const char **at, unsigned depth);

static bool holds_one(const char **at, unsigned depth)
{
    if (depth < DEPTH_LIMIT && take(at, "!"))
        return !holds_one(at, depth + 1);
    if (depth < DEPTH_LIMIT && take(at, "(")) {
        const bool holds = holds_any(at, depth + 1);
        return take(at, ")") && holds;
    }
    g_autofree char *tag = g_strndup(*at, strcspn(*at, " \t&|()"));
    *at += strlen(tag);
    return g_str_has_prefix(tag, "go1.") ||
           g_strv_contains(UW_STRV("linux", "unix", "amd64", "gc", "cgo"), tag);
}

static bool holds_any(const char **at, unsigned depth)
{
    bool any = false;
    do {
        bool all = true;
        do
            all &= holds_one(at, depth);
        while (take(at, "&&"));
        any |= all;
    } while (take(at, "||"));
    return any;
}

/* The rest of a line that starts with `directive`, before the package clause; or NULL. */
static char *find_directive(GBytes *text, const char *directive)
{
    const char *bytes = g_bytes_get_data(text, NULL);
    UwSpan head = {0, g_bytes_get_size(text)};
    head.end = uw_text_find(text, head, "\npackage ").start;
    const UwSpan found = uw_text_find(text, head, directive);
    if (found.end == 0 ||
        (found.start > uw_text_mark_length(text) && bytes[found.start - 1] != '\n'))
        return NULL;
    char *rest = g_strndup(bytes + found.end, head.end - found.end);
    rest[strcspn(rest, "\r\n")] = '\0';
    return g_strstrip(rest);
}

/* In the older form, a space is "or" and a comma "and". */
static char *find_constraint(GBytes *text)
{
    char *line = find_directive(text, "//go:build ");
    g_autofree char *old = line == NULL ? find_directive(text, "// +build ") : NULL;
    if (old == NULL)
        return line;
    GString *written = g_string_new(old);
    g_string_replace(written, " ", "||", 0);
    g_string_replace(written, ",", "&&", 0);
    return g_string_free(written, false);
}

UwGoBuilt uw_go_built(const char *path, GBytes *text)
{
    static GRegex *elsewhere;
    if (g_once_init_enter(&elsewhere))
        g_once_init_leave(&elsewhere, g_regex_new("_(?:(?:" OTHER_SYSTEMS
                                                  ")(?:_amd64)?|(" OTHER_PROCESSORS "))\\.go$",
                                                  G_REGEX_RAW, 0, NULL));
    g_autofree char *constraint = find_constraint(text);
    const char *at = constraint;
    if (g_strcmp0(constraint, "ignore") == 0)
        return UW_GO_BUILT_NEVER;
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(elsewhere, uw_path_name(path), 0, &match))
        return g_match_info_get_match_count(match) > 1 ? UW_GO_BUILT_FOR_OTHER_PROCESSORS
                                                       : UW_GO_BUILT_ELSEWHERE;
    return at == NULL || holds_any(&at, 0) ? UW_GO_BUILT_USUALLY : UW_GO_BUILT_ELSEWHERE;
}
