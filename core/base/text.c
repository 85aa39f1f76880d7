#include "core/base/text.h"

#include <string.h>

struct UwLines {
    GBytes *text;
    GArray *starts; /* size_t */
};

size_t uw_text_mark_length(GBytes *text)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(text, &size);
    return size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

char *uw_text_dup(GBytes *text)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(text, &size);
    return g_string_free(g_string_new_len(data, (gssize)size), false);
}

UwSpan uw_text_find(GBytes *text, UwSpan within, const char *word)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(text, &size);
    size_t end = MIN(within.end, size);
    size_t length = strlen(word);
    const char *found =
        within.start < end ? memmem(data + within.start, end - within.start, word, length) : NULL;
    return found != NULL ? (UwSpan){(size_t)(found - data), (size_t)(found - data) + length}
                         : (UwSpan){0};
}

GBytes *uw_text_bytes(const char *text)
{
    return g_bytes_new(text, strlen(text));
}

static bool reorders_text(gunichar c)
{
    return c == 0x061C || c == 0x200E || c == 0x200F || (c >= 0x202A && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

char *uw_text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '\r' && at[1] == '\n')
            continue;
        bool unsafe = (g_unichar_iscntrl(c) && c != '\n' && c != '\t') || reorders_text(c);
        g_string_append_unichar(out, unsafe ? 0xFFFD : c);
    }
    return g_string_free(out, false);
}

char *uw_text_one_line(const char *text, size_t characters)
{
    g_autofree char *line = uw_text_printable(text);
    g_strstrip(g_strdelimit(line, "\n\t", ' '));
    if ((size_t)g_utf8_strlen(line, -1) <= characters)
        return g_steal_pointer(&line);
    *g_utf8_offset_to_pointer(line, (glong)characters) = '\0';
    return g_strconcat(line, "…", NULL);
}

UwLines *uw_lines_new(GBytes *text)
{
    UwLines *lines = g_new(UwLines, 1);
    lines->text = g_bytes_ref(text);
    lines->starts = g_array_new(false, false, sizeof(size_t));
    size_t size = 0;
    const char *data = g_bytes_get_data(text, &size);
    size_t start = uw_text_mark_length(text);
    for (;;) {
        g_array_append_val(lines->starts, start);
        const char *end = start < size ? memchr(data + start, '\n', size - start) : NULL;
        if (end == NULL)
            return lines;
        start = (size_t)(end - data) + 1;
    }
}

static size_t line_start(const UwLines *lines, unsigned index)
{
    return g_array_index(lines->starts, size_t, index);
}

unsigned uw_lines_number(const UwLines *lines, size_t offset)
{
    unsigned low = 0;
    unsigned high = lines->starts->len;
    while (high - low > 1) {
        unsigned middle = low + (high - low) / 2;
        if (line_start(lines, middle) <= offset)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

UwPosition uw_lines_position(const UwLines *lines, size_t offset)
{
    size_t size = 0;
    const unsigned char *data = g_bytes_get_data(lines->text, &size);
    UwPosition position = {uw_lines_number(lines, offset), 1};
    for (size_t at = line_start(lines, position.line - 1); at < MIN(offset, size); at++)
        position.column += (data[at] & 0xC0) != 0x80;
    return position;
}

UwSpan uw_lines_span(const UwLines *lines, unsigned line)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(lines->text, &size);
    if (line == 0 || line > lines->starts->len)
        return (UwSpan){size, size};
    UwSpan span = {line_start(lines, line - 1),
                   line < lines->starts->len ? line_start(lines, line) - 1 : size};
    if (span.end > span.start && data[span.end - 1] == '\r')
        span.end--;
    return span;
}

void uw_lines_free(UwLines *lines)
{
    g_bytes_unref(lines->text);
    g_array_unref(lines->starts);
    g_free(lines);
}

GPtrArray *uw_strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

bool uw_strings_has(const GPtrArray *strings, const char *string)
{
    UW_EACH (const char, held, strings)
        if (strcmp(held, string) == 0)
            return true;
    return false;
}

void uw_strings_add_once(GPtrArray *strings, const char *string)
{
    if (!uw_strings_has(strings, string))
        g_ptr_array_add(strings, g_strdup(string));
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void uw_strings_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

char *uw_strings_join(const GPtrArray *strings, const char *separator)
{
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < strings->len; i++)
        g_string_append(g_string_append(out, i > 0 ? separator : ""), strings->pdata[i]);
    return g_string_free(out, false);
}
