#include "core/base/netrc.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/url.h"

#include <string.h>

#define SPACES " \t\r\n"

/* Ends the next word in place, without its quotes, and moves past it. NULL at the end. */
static const char *next_word(char **at)
{
    char *start = *at + strspn(*at, SPACES);
    if (*start == '\0')
        return NULL;
    bool quoted = *start == '"';
    start += quoted;
    char *out = start;
    for (*at = start; **at != '\0' && strchr(quoted ? "\"" : SPACES, **at) == NULL; ++*at) {
        *at += quoted && **at == '\\' && (*at)[1] != '\0';
        *out++ = **at;
    }
    *at += **at != '\0';
    *out = '\0';
    return start;
}

/* Blanks the comment lines, and each macro, which runs to the next empty line. */
static char *without_asides(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool in_macro = false;
    for (char **line = lines; *line != NULL; line++) {
        in_macro = *g_strstrip(*line) != '\0' && (in_macro || g_str_has_prefix(*line, "macdef "));
        if (in_macro || **line == '#')
            **line = '\0';
    }
    return g_strjoinv("\n", lines);
}

/* The go command also takes HOST:PORT. */
static bool names_host(const char *machine, const char *url)
{
    g_autofree char *host = uw_url_host(url);
    g_autofree char *origin = uw_url_origin(url);
    return host != NULL && (g_ascii_strcasecmp(machine, host) == 0 ||
                            g_ascii_strcasecmp(machine, strstr(origin, "//") + 2) == 0);
}

char *uw_netrc_authorization(const char *url)
{
    const char *chosen = g_getenv("NETRC");
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".netrc", NULL);
    g_autoptr(GBytes) bytes =
        uw_file_read(chosen != NULL && *chosen != '\0' ? chosen : usual, UW_MIB, NULL);
    if (bytes == NULL)
        return NULL;
    g_autofree char *whole = uw_text_dup(bytes);
    g_autofree char *text = without_asides(whole + uw_text_mark_length(bytes));
    const char *login = "";
    const char *password = NULL;
    bool inside = false;
    char *at = text;
    for (const char *key; (key = next_word(&at)) != NULL && strcmp(key, "default") != 0;) {
        bool is_key = g_strv_contains(UW_STRV("machine", "login", "password", "account"), key);
        const char *value = is_key ? next_word(&at) : NULL;
        if (value == NULL)
            continue;
        if (strcmp(key, "machine") == 0) {
            if (inside)
                break;
            inside = names_host(value, url);
        } else if (inside && strcmp(key, "login") == 0) {
            login = value;
        } else if (inside && strcmp(key, "password") == 0) {
            password = value;
        }
    }
    return password != NULL ? uw_url_basic_authorization(login, password) : NULL;
}
