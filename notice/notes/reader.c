/* The structure of release notes: which release and section a block stands under, and which change
 * it belongs to. */
#include "notice/notes/files.h"
#include "notice/notes/headings.h"
#include "notice/notes/kinds.h"
#include "notice/notes/listings.h"
#include "notice/notes/mentions.h"
#include "notice/notes/records.h"
#include "notice/notes/sentences.h"
#include "notice/notes/tables.h"

#include <string.h>

/* Below the six levels of headings: what a mere line of text announces. */
#define LINE_LEVEL 7
#define MAX_LABEL_WORDS 6
#define MAX_DATE_WORDS 10

/* What a heading or a label says of the blocks under it. */
typedef struct {
    unsigned level;
    bool has_kind;
    UwNoteKind kind;
    bool is_denied; /* as under "Reverts" */
    bool is_inward; /* as under "Documentation" */
    UwListing listing;
} Section;

typedef struct {
    UwNotesPlace place;
    const UwNotesRange *range;
    const GArray *blocks;
    UwFormat format;
    bool is_guide;
    bool is_in_range;
    unsigned version_level; /* of the heading that gave the version; 0 for the whole file's */
    char *file_version;
    UwNotedRelease *release; /* NULL where changes are not listed */
    GArray *sections;        /* the open ones, outermost first */
    Section lead_in;         /* the latest paragraph, if it ends in a colon; level 0 if none */
    UwColumns columns;

    /* The change that is being read. */
    UwNote *note;
    GString *detail;
    unsigned note_depth;
    bool note_is_item;
} Reader;

static const UwBlock *block_at(const Reader *reader, size_t index)
{
    static const UwBlock end = {UW_BLOCK_HEADING, .text = ""};
    return index < reader->blocks->len ? &g_array_index(reader->blocks, UwBlock, index) : &end;
}

static Section *section_of(const Reader *reader)
{
    return &g_array_index(reader->sections, Section, reader->sections->len - 1);
}

static void end_note(Reader *reader)
{
    if (reader->note != NULL && reader->detail->len > 0)
        reader->note->detail = g_strdup(reader->detail->str);
    else if (reader->note != NULL && reader->is_guide && reader->note->kind != UW_NOTE_BREAKING)
        g_ptr_array_remove_index(reader->release->changes, reader->release->changes->len - 1);
    reader->note = NULL;
    g_string_truncate(reader->detail, 0);
}

static void close_sections(Reader *reader, unsigned level)
{
    while (reader->sections->len > 1 && section_of(reader)->level >= level)
        g_array_set_size(reader->sections, reader->sections->len - 1);
}

static Section describe(const Reader *reader, const GArray *words, unsigned level)
{
    Section section = *section_of(reader);
    UwNoteKind kind = section.kind;
    /* "Breaking changes" holds for its "New defaults" too. */
    if (uw_heading_kind(words, &kind) && !(section.has_kind && section.kind == UW_NOTE_BREAKING))
        section = (Section){0, true, kind, section.is_denied, section.is_inward};
    section.level = level;
    section.is_denied |= uw_sentences_deny(words) && !uw_words_have(words, "longer");
    section.is_inward |=
        words->len <= 2 && uw_words_have(words, "doc|docs|documentation|chore*|internal*|test*|ci");
    section.listing = uw_words_have(words, "renam*")                            ? UW_LISTS_RENAMES
                      : uw_words_have(words, "remove|removed|removal*|deleted") ? UW_LISTS_REMOVALS
                                                                                : UW_LISTS_ANYTHING;
    return section;
}

static void open_section(Reader *reader, const GArray *words, unsigned level)
{
    end_note(reader);
    close_sections(reader, level);
    Section section = describe(reader, words, level);
    g_array_append_val(reader->sections, section);
}

/* Takes ownership of `version`. NULL returns to the file's own. */
static void set_version(Reader *reader, char *version, unsigned level, const char *heading)
{
    const UwNotesRange *range = reader->range;
    end_note(reader);
    close_sections(reader, 0);
    g_free(reader->place.version);
    reader->version_level = version != NULL ? level : 0;
    version = reader->place.version = version != NULL ? version : g_strdup(reader->file_version);
    reader->is_in_range = version == NULL || uw_notes_range_has(range, version);
    /* A guide that names no version is taken to be about the latest break. */
    bool is_listed = version != NULL ? reader->is_in_range
                                     : reader->is_guide &&
                                           (range->from == NULL || !range->to ||
                                            range->versioning->is_breaking(range->from, range->to));
    g_autofree char *date = is_listed && heading != NULL ? uw_heading_date(heading) : NULL;
    reader->release = is_listed ? uw_notes_add_release(reader->place.notes, version,
                                                       date ? date : reader->place.file->date)
                                : NULL;
}

static void start_note(Reader *reader, const UwBlock *block, const GArray *words)
{
    const Section *section = section_of(reader);
    end_note(reader);
    if (reader->release == NULL)
        return;
    UwNote note = {section->has_kind ? section->kind : uw_words_kind(words),
                   uw_notes_unwrap(block->text, (UwSpan){0, strlen(block->text)}), NULL,
                   uw_place_source(&reader->place, block->line),
                   uw_place_link(&reader->place, block->line)};
    reader->note = g_memdup2(&note, sizeof note);
    reader->note_depth = block->kind == UW_BLOCK_HEADING ? 0 : block->level;
    reader->note_is_item = block->starts_item;
    g_ptr_array_add(reader->release->changes, reader->note);
}

static void add_detail(Reader *reader, const UwBlock *block)
{
    GString *detail = reader->detail;
    if (reader->note == NULL)
        return;
    if (detail->len > 0)
        g_string_append(detail, block->starts_item || block->kind == UW_BLOCK_ROW ? "\n" : "\n\n");
    g_autofree char *text = uw_notes_unwrap(block->text, (UwSpan){0, strlen(block->text)});
    int indent = 2 * (int)(MAX(block->level, reader->note_depth + 1) - reader->note_depth - 1);
    if (block->kind == UW_BLOCK_CODE)
        g_string_append_printf(detail, "```\n%s\n```", block->text);
    else if (block->starts_item)
        g_string_append_printf(detail, "%*s- %s", indent, "", text);
    else
        g_string_append(detail, text);
}

/* What a heading or a paragraph states of names, and of its change. */
static void read_statements(Reader *reader, const UwBlock *block, const GArray *words)
{
    bool is_led = reader->lead_in.level > 0 && block->level >= reader->lead_in.level;
    const Section *section = is_led ? &reader->lead_in : section_of(reader);
    if (section->is_denied)
        return;
    g_autoptr(GArray) statements = uw_sentences_read(words, section->listing);
    for (size_t i = 0; i < statements->len; i++)
        uw_place_add_rename(&reader->place, block, &g_array_index(statements, UwStatement, i));
    if (reader->note == NULL || section->is_inward)
        return;
    bool is_fix = section->has_kind && section->kind == UW_NOTE_PATCH;
    bool breaks = uw_words_break(words, is_fix);
    if (breaks)
        reader->note->kind = UW_NOTE_BREAKING;
    UwSetting setting = {.is_filed_as_break =
                             section->has_kind && section->kind == UW_NOTE_BREAKING,
                         .is_filed_as_fix = is_fix,
                         .lists_removals = section->listing == UW_LISTS_REMOVALS,
                         .breaks = breaks};
    if (statements->len == 0)
        uw_mentions_read(&reader->place, block, words, &setting);
}

static void read_heading(Reader *reader, size_t index, const GArray *words)
{
    static const char section_titles[] =
        "add*|breaking|bug*|chang*|deprecat*|feat*|fix*|improve*|perf*|refactor*|remov*|revert*";
    const UwBlock *block = block_at(reader, index);
    const UwVersioning *versioning = reader->range->versioning;
    unsigned level = block->level;
    /* Inside a release, "### Requires Node.js 18.0" announces none. */
    bool is_inside = reader->place.version != NULL && level > reader->version_level;
    char *version = reader->place.file->version != NULL ? NULL
                    : reader->is_guide && !is_inside
                        ? uw_title_version(versioning, words)
                        : uw_heading_version(versioning, words, is_inside);
    bool is_release = version != NULL;
    if (is_release && reader->is_guide && index == 0 && reader->file_version == NULL)
        reader->file_version = g_strdup(version);
    /* Some generators give "Bug Fixes" the level of the release above it. */
    bool is_section = level == reader->version_level && uw_words_have(words, section_titles);
    if (is_release || (level <= reader->version_level && !is_section) ||
        uw_words_have(words, "unreleased"))
        set_version(reader, version, level, block->text);
    if (!reader->is_in_range)
        return;
    /* A changelog's "Fixed" stands many times, and its release once. */
    if (reader->format != UW_FORMAT_PLAIN && reader->format != UW_FORMAT_HTML &&
        (is_release || reader->version_level == 0 || reader->is_guide)) {
        g_free(reader->place.anchor);
        reader->place.anchor = uw_heading_anchor(block->text);
    }
    if (!is_release)
        open_section(reader, words, level);
    if (reader->is_guide || (!is_release && words->len > MAX_LABEL_WORDS))
        start_note(reader, block, words);
    read_statements(reader, block, words);
}

/* "**Bugfixes**", "BREAKING CHANGES" or "Features:", with a list after it. */
static bool is_label(const Reader *reader, size_t index, const UwBlock *block, const GArray *words)
{
    const UwBlock *next = block_at(reader, index + 1);
    if (words->len > MAX_LABEL_WORDS || next->kind == UW_BLOCK_HEADING ||
        (block->starts_item && next->level <= block->level))
        return false;
    for (size_t i = 0; i < words->len; i++)
        if (uw_word_is_code_like(uw_words_at(words, i)))
            return false;
    UwNoteKind kind = UW_NOTE_PATCH;
    bool is_bold = g_str_has_prefix(block->text, "**") && !block->starts_item;
    return is_bold || (next->starts_item && words->len <= 4 && uw_heading_kind(words, &kind));
}

/* Takes the release or the date that a paragraph's first line gives out of `block`. */
static void take_announcement(Reader *reader, UwBlock *block)
{
    size_t length = strcspn(block->text, "\n");
    bool may_be_release = reader->place.file->version == NULL && !reader->is_guide &&
                          (reader->place.version == NULL || reader->version_level == LINE_LEVEL);
    bool may_be_date = reader->release != NULL && reader->release->date == NULL &&
                       reader->release->changes->len == 0 && !block->starts_item;
    if (!may_be_release && !may_be_date)
        return;
    g_autoptr(GArray) words = uw_words_read(block->text, (UwSpan){0, length});
    g_autofree char *line = g_strndup(block->text, length);
    char *version = may_be_release ? uw_line_version(reader->range->versioning, words) : NULL;
    if (version != NULL) {
        set_version(reader, version, LINE_LEVEL, line);
        g_clear_pointer(&reader->place.anchor, g_free);
    } else if (!may_be_date || words->len > MAX_DATE_WORDS ||
               (reader->release->date = uw_heading_date(line)) == NULL)
        return;
    block->text += length + strspn(block->text + length, " \t\n");
    block->line++;
    block->starts_item = false;
}

static void read_text(Reader *reader, size_t index)
{
    UwBlock block = *block_at(reader, index);
    take_announcement(reader, &block);
    if (!reader->is_in_range || *block.text == '\0')
        return;
    g_autoptr(GArray) words = uw_words_read(block.text, (UwSpan){0, strlen(block.text)});
    /* A label that is an item holds for the list inside it. */
    bool leads_in = uw_word_is(uw_words_at(words, words->len - 1), ":");
    if (block.starts_item || (leads_in && block.level == 0 && section_of(reader)->is_denied))
        close_sections(reader, LINE_LEVEL + block.level);
    bool is_inside = reader->note != NULL &&
                     (reader->is_guide || (reader->note_is_item &&
                                           block.level >= reader->note_depth + block.starts_item));
    if (!is_inside && is_label(reader, index, &block, words)) {
        open_section(reader, words, LINE_LEVEL + (block.starts_item ? block.level : 0));
        return;
    }
    if (is_inside)
        add_detail(reader, &block);
    else if (words->len > 0)
        start_note(reader, &block, words);
    if (block.level < reader->lead_in.level)
        reader->lead_in.level = 0;
    read_statements(reader, &block, words);
    if (leads_in && !(reader->lead_in.level > 0 && reader->lead_in.is_denied)) {
        reader->lead_in = describe(reader, words, block.level + 1);
        reader->lead_in.is_denied |= uw_sentences_deny(words);
    }
}

static void read_block(Reader *reader, size_t index)
{
    const UwBlock *block = block_at(reader, index);
    bool is_denied =
        section_of(reader)->is_denied || (reader->lead_in.level > 0 && reader->lead_in.is_denied);
    if (block->kind == UW_BLOCK_HEADING) {
        g_autoptr(GArray) words = uw_words_read(block->text, (UwSpan){0, strlen(block->text)});
        reader->lead_in.level = 0;
        read_heading(reader, index, words);
    } else if (block->kind == UW_BLOCK_TEXT) {
        read_text(reader, index);
    } else if (reader->is_in_range) {
        add_detail(reader, block);
        if (block->kind == UW_BLOCK_HEADER)
            reader->columns = uw_table_columns(&reader->place, block);
        else if (block->kind == UW_BLOCK_ROW && !is_denied)
            uw_table_read_row(&reader->place, &reader->columns, block);
        else if (!is_denied)
            uw_listings_read(&reader->place, reader->blocks, index);
    }
}

static bool has_guide_title(const GArray *blocks)
{
    const UwBlock *first = blocks->len > 0 ? &g_array_index(blocks, UwBlock, 0) : NULL;
    if (first == NULL || first->kind != UW_BLOCK_HEADING)
        return false;
    g_autoptr(GArray) words = uw_words_read(first->text, (UwSpan){0, strlen(first->text)});
    return uw_words_have(words, "migrating|migration*|upgrade|upgrading") &&
           !uw_words_have(words, "changelog|history");
}

void uw_notes_read(UwNotes *notes, const UwNotesFile *file, const UwNotesRange *range)
{
    UwFormat format = file->version != NULL ? UW_FORMAT_MARKDOWN : uw_format_of(file->source);
    g_autoptr(GArray) blocks = uw_blocks_read(file->text, format);
    g_autoptr(GArray) sections = g_array_new(false, true, sizeof(Section));
    g_autoptr(GString) detail = g_string_new(NULL);
    g_autofree char *source = g_utf8_make_valid(file->source, -1);
    UwNotesFile named = *file;
    named.source = source;
    Reader reader = {
        .place = {notes, &named, range->versioning},
        .range = range,
        .blocks = blocks,
        .format = format,
        .is_guide = file->version == NULL &&
                    (uw_notes_role(source) == UW_NOTES_GUIDE || has_guide_title(blocks)),
        .file_version = file->version != NULL ? g_strdup(file->version)
                                              : uw_notes_path_version(range->versioning, source),
        .sections = g_array_set_size(sections, 1),
        .columns = {SIZE_MAX, SIZE_MAX},
        .detail = detail,
    };
    set_version(&reader, NULL, 0, NULL);
    for (size_t i = 0; i < blocks->len; i++)
        read_block(&reader, i);
    end_note(&reader);
    uw_notes_settle(notes, range->versioning);
    g_free(reader.place.version);
    g_free(reader.place.anchor);
    g_free(reader.file_version);
}
