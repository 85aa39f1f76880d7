#include "core/shift.h"

#include <git2.h>

typedef struct {
    UwSpan old, new;
} Hunk;

struct UwShift {
    GArray *hunks; /* in order */
};

/* A text with each word, and each other byte, on a line of its own. */
typedef struct {
    GString *lines;
    GArray *starts; /* size_t: of each in the text, and then its end */
} Words;

static void clear_words(Words *words)
{
    g_string_free(words->lines, true);
    g_array_unref(words->starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Words, clear_words)

static bool is_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}

static Words split(GBytes *text)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    Words words = {g_string_sized_new(2 * size), g_array_new(false, false, sizeof(size_t))};
    for (size_t at = 0, end = 0; at < size; at = end) {
        for (end = at + 1; end < size && is_word(bytes[at]) && is_word(bytes[end]);)
            end++;
        g_array_append_val(words.starts, at);
        if (bytes[at] != '\n')
            g_string_append_len(words.lines, bytes + at, (gssize)(end - at));
        g_string_append_c(words.lines, '\n');
    }
    g_array_append_val(words.starts, size);
    return words;
}

/* An empty side of a hunk is numbered by the line before it. */
static UwSpan span_of(const Words *words, int line, int count)
{
    const size_t *first = &g_array_index(words->starts, size_t, line - (count > 0));
    return (UwSpan){first[0], first[count]};
}

typedef struct {
    const Words *old, *new;
    GArray *hunks;
} Comparison;

static int add_hunk(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *found,
                    void *data)
{
    const Comparison *comparison = data;
    const Hunk hunk = {span_of(comparison->old, found->old_start, found->old_lines),
                       span_of(comparison->new, found->new_start, found->new_lines)};
    g_array_append_val(comparison->hunks, hunk);
    return 0;
}

UwShift *uw_shift_new(GBytes *old, GBytes *new)
{
    g_auto(Words) a = split(old);
    g_auto(Words) b = split(new);
    GArray *hunks = g_array_new(false, false, sizeof(Hunk));
    git_diff_options options;
    git_libgit2_init();
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FORCE_TEXT;
    options.context_lines = 0;
    if (git_diff_buffers(a.lines->str, a.lines->len, NULL, b.lines->str, b.lines->len, NULL,
                         &options, NULL, NULL, add_hunk, NULL, &(Comparison){&a, &b, hunks}) != 0) {
        const Hunk whole = {{0, g_bytes_get_size(old)}, {0, g_bytes_get_size(new)}};
        g_array_append_val(g_array_set_size(hunks, 0), whole);
    }
    git_libgit2_shutdown();
    return g_memdup2(&(UwShift){hunks}, sizeof(UwShift));
}

/* The place of the byte at `offset`. */
static UwSpan follow(const UwShift *shift, size_t offset)
{
    unsigned low = 0, high = shift->hunks->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(shift->hunks, Hunk, middle).old.start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    const Hunk hunk = low > 0 ? g_array_index(shift->hunks, Hunk, low - 1) : (Hunk){0};
    if (offset < hunk.old.end)
        return hunk.new;
    const size_t start = hunk.new.end + (offset - hunk.old.end);
    return (UwSpan){start, start + 1};
}

UwSpan uw_shift_span(const UwShift *shift, UwSpan span)
{
    const size_t start = follow(shift, span.start).start;
    return (UwSpan){start, span.end > span.start ? follow(shift, span.end - 1).end : start};
}

void uw_shift_free(UwShift *shift)
{
    g_array_unref(shift->hunks);
    g_free(shift);
}
