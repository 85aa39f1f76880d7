#include "app/show/sites.h"

#include "core/base/terminal.h"
#include "pr/text.h"

#include <string.h>

/* Of a long line, this much is shown on each side of the site. */
#define CONTEXT_BYTES 80

/* With tabs as spaces, so that the caret lines up. The caller owns it. */
static char *slice(const char *text, size_t start, size_t end)
{
    g_autofree char *raw = g_strndup(text + start, end - start);
    g_autofree char *printable = uw_text_printable(raw);
    GString *out = g_string_new(printable);
    g_string_replace(out, "\t", "    ", 0);
    return g_string_free(out, false);
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

static void show_line(const UwSite *site, GBytes *content, const UwLines *lines, int gutter,
                      UwStyle style)
{
    const char *text = g_bytes_get_data(content, NULL);
    UwSpan line = uw_lines_span(lines, site->position.line);
    line.start = MAX(line.start, uw_text_mark_length(content));
    if (site->span.start < line.start || site->span.start >= line.end)
        return;
    size_t stop = MIN(MIN(site->span.end, line.end), site->span.start + CONTEXT_BYTES);
    size_t first = site->span.start - MIN(site->span.start - line.start, CONTEXT_BYTES);
    size_t last = MIN(line.end, stop + CONTEXT_BYTES);
    g_autofree char *before = slice(text, first, site->span.start);
    g_autofree char *hit = slice(text, site->span.start, stop);
    g_autofree char *after = slice(text, stop, last);
    uw_print(stdout, UW_STYLE_DIM, "%*u | ", gutter, site->position.line);
    uw_print(stdout, UW_STYLE_PLAIN, "%s%s%s%s%s\n", first > line.start ? "…" : "", before, hit,
             after, last < line.end ? "…" : "");
    g_autofree char *carets = g_strnfill((size_t)MAX(width_of(hit), 1), '^');
    uw_print(stdout, UW_STYLE_DIM, "%*s | ", gutter, "");
    uw_print(stdout, style, "%*s%s", width_of(before) + (first > line.start), "", carets);
    if (site->replacement != NULL)
        uw_print(stdout, style, " %s `%s`", site->edited ? "changed to" : "now", site->replacement);
    if (site->home != NULL && *site->home != '\0')
        uw_print(stdout, style, " in `%s`", site->home);
    uw_print(stdout, UW_STYLE_PLAIN, "\n");
}

static void show_site(const UwSite *site, GBytes *content, const UwLines *lines)
{
    UwStyle style = site->edited                             ? UW_STYLE_GREEN
                    : site->severity == UW_SEVERITY_BREAKING ? UW_STYLE_RED
                                                             : UW_STYLE_YELLOW;
    uw_print(stdout, UW_STYLE_BOLD, "%s:%u:%u: ", site->file, site->position.line,
             site->position.column);
    uw_print(stdout, style, "%s:", site->edited ? "fixed" : uw_severity_name(site->severity));
    uw_print(stdout, UW_STYLE_PLAIN, " %s\n", site->message);
    int gutter = MAX(snprintf(NULL, 0, "%u", site->position.line) + 1, 5);
    if (content != NULL)
        show_line(site, content, lines, gutter, style);
    if (site->quote.text != NULL) {
        g_autofree char *quote = uw_text_one_line(site->quote.text, 400);
        uw_print(stdout, UW_STYLE_DIM, "%*s = ", gutter, "");
        uw_print(stdout, UW_STYLE_PLAIN, "\"%s\"", quote);
        uw_print(stdout, UW_STYLE_DIM, " (%s)\n", site->quote.source);
    }
    if (site->declined != NULL || (site->edited && site->decision != NULL)) {
        uw_print(stdout, UW_STYLE_DIM, "%*s = ", gutter, "");
        uw_print(stdout, UW_STYLE_PLAIN, "%s: %s\n", site->declined ? "not edited" : "decision",
                 site->declined ?: site->decision);
    }
    uw_print(stdout, UW_STYLE_PLAIN, "\n");
}

void uw_show_sites(UwTree *tree, const GPtrArray *sites)
{
    const char *file = NULL;
    g_autoptr(GBytes) content = NULL;
    g_autoptr(UwLines) lines = NULL;
    UW_EACH (const UwSite, site, sites) {
        if (g_strcmp0(file, site->file) != 0) {
            file = site->file;
            g_clear_pointer(&lines, uw_lines_free);
            g_clear_pointer(&content, g_bytes_unref);
            content = uw_tree_read(tree, file, UW_LOCKFILE_LIMIT, NULL);
            lines = content != NULL ? uw_lines_new(content) : NULL;
        }
        show_site(site, content, lines);
    }
}

void uw_show_verdict(const UwChange *change, const UwImpact *impact)
{
    const UwMove *lead = uw_change_lead(change);
    UwStyle style = impact->verdict <= UW_VERDICT_AFFECTED       ? UW_STYLE_RED
                    : impact->verdict <= UW_VERDICT_INCONCLUSIVE ? UW_STYLE_YELLOW
                                                                 : UW_STYLE_GREEN;
    uw_print(stdout, UW_STYLE_BOLD, "%s %s -> %s: ", lead->name, lead->from, lead->to);
    uw_print(stdout, style, "%s", uw_verdict_name(impact->verdict));
    if (impact->sites->len > 0)
        uw_print(stdout, UW_STYLE_PLAIN, ", %u site%s", impact->sites->len,
                 impact->sites->len == 1 ? "" : "s");
    uw_print(stdout, UW_STYLE_PLAIN, ". %s\n", uw_verdict_meaning(impact->verdict));
}

void uw_show_calls(const UwImpact *impact)
{
    UW_EACH (const UwSite, site, impact->call_sites) {
        uw_print(stdout, UW_STYLE_BOLD, "%s:%u:%u: ", site->file, site->position.line,
                 site->position.column);
        uw_print(stdout, UW_STYLE_RED, "vulnerable:");
        uw_print(stdout, UW_STYLE_PLAIN, " %s\n", site->message);
    }
    if (impact->call_sites->len > 0)
        uw_print(stdout, UW_STYLE_PLAIN, "\n");
}
