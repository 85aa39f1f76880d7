#include "verify/log.h"

enum {
    LINE_CHARACTERS = 240,
    TAIL_BYTES = 4000
};

char *uw_log_plain(const char *text)
{
    g_autoptr(GRegex) codes = g_regex_new("\\e\\[[0-9;?]*[A-Za-z]|\\r", G_REGEX_RAW, 0, NULL);
    char *plain = g_regex_replace_literal(codes, text, -1, 0, "", 0, NULL);
    return plain != NULL ? plain : g_strdup(text);
}

char *uw_log_text(GBytes *log)
{
    g_autofree char *text = uw_text_dup(log);
    return uw_log_plain(text);
}

bool uw_log_matches(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

char *uw_log_error_line(GBytes *log, const char *pattern)
{
    g_autofree char *text = g_strchomp(uw_log_text(log));
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int at = (int)strlen(text);
    if (g_regex_match(regex, text, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &at);
    while (at > 0 && text[at - 1] != '\n')
        at--;
    char *line = text + at;
    line[strcspn(line, "\n")] = '\0';
    return uw_text_one_line(*line != '\0' ? g_strstrip(line) : "no output", LINE_CHARACTERS);
}

char *uw_log_tail(GBytes *log)
{
    g_autofree char *text = uw_log_text(log);
    size_t length = strlen(text);
    return uw_text_printable(text + (length > TAIL_BYTES ? length - TAIL_BYTES : 0));
}
