#include "notice/notes/records.h"

#define RENAME "(ussms(ssms))"
#define MENTION "(usmsmsms(ssms))"

static void free_note(void *data)
{
    UwNote *note = data;
    g_free(note->summary);
    g_free(note->detail);
    g_free(note->source);
    g_free(note->link);
    g_free(note);
}

static void free_release(void *data)
{
    UwNotedRelease *release = data;
    g_free(release->version);
    g_free(release->date);
    g_clear_pointer(&release->changes, g_ptr_array_unref);
    g_free(release);
}

static void free_rename(void *data)
{
    UwRename *rename = data;
    g_free(rename->old_name);
    g_free(rename->new_name);
    g_free(rename->version);
    uw_quote_clear(&rename->quote);
    g_free(rename);
}

static void free_mention(void *data)
{
    UwMention *mention = data;
    g_free(mention->name);
    g_free(mention->key);
    g_free(mention->argument);
    g_free(mention->version);
    uw_quote_clear(&mention->quote);
    g_free(mention);
}

UwNotes *uw_notes_new(void)
{
    UwNotes notes = {g_ptr_array_new_with_free_func(free_release),
                     g_ptr_array_new_with_free_func(free_rename),
                     g_ptr_array_new_with_free_func(free_mention)};
    return g_memdup2(&notes, sizeof notes);
}

void uw_notes_free(UwNotes *notes)
{
    if (notes == NULL)
        return;
    g_ptr_array_unref(notes->releases);
    g_ptr_array_unref(notes->renames);
    g_ptr_array_unref(notes->mentions);
    g_free(notes);
}

const char *uw_note_kind_name(UwNoteKind kind)
{
    static const char *const names[] = {"breaking", "minor", "patch"};
    return names[kind];
}

UwNotedRelease *uw_notes_add_release(UwNotes *notes, const char *version, const char *date)
{
    UwNotedRelease *release = g_new(UwNotedRelease, 1);
    *release = (UwNotedRelease){g_strdup(version), g_strdup(date),
                                g_ptr_array_new_with_free_func(free_note)};
    g_ptr_array_add(notes->releases, release);
    return release;
}

static int newest_first(const void *left, const void *right, void *data)
{
    const UwVersioning *versioning = data;
    const char *a = (*(UwNotedRelease *const *)left)->version;
    const char *b = (*(UwNotedRelease *const *)right)->version;
    return a != NULL && b != NULL ? versioning->compare(b, a) : (b == NULL) - (a == NULL);
}

void uw_notes_settle(UwNotes *notes, const UwVersioning *versioning)
{
    g_ptr_array_sort_with_data(notes->releases, newest_first, (void *)versioning);
    size_t count = 0;
    g_autofree UwNotedRelease **all = (UwNotedRelease **)g_ptr_array_steal(notes->releases, &count);
    UwNotedRelease *last = NULL;
    for (size_t i = 0; i < count; i++) {
        if (all[i]->version == NULL && all[i]->changes->len == 0) {
            free_release(all[i]);
            continue;
        }
        if (last == NULL || newest_first(&last, &all[i], (void *)versioning) != 0) {
            last = all[i];
            g_ptr_array_add(notes->releases, last);
            continue;
        }
        if (last->date == NULL)
            last->date = g_steal_pointer(&all[i]->date);
        g_ptr_array_extend_and_steal(last->changes, g_steal_pointer(&all[i]->changes));
        free_release(all[i]);
    }
}

GVariant *uw_notes_pack(const UwNotes *notes)
{
    GVariantBuilder releases, changes, renames, mentions;
    g_variant_builder_init(&releases, G_VARIANT_TYPE("a(msmsa(usmssms))"));
    g_variant_builder_init(&renames, G_VARIANT_TYPE("a" RENAME));
    g_variant_builder_init(&mentions, G_VARIANT_TYPE("a" MENTION));
    UW_EACH (const UwNotedRelease, release, notes->releases) {
        g_variant_builder_init(&changes, G_VARIANT_TYPE("a(usmssms)"));
        UW_EACH (const UwNote, note, release->changes)
            g_variant_builder_add(&changes, "(usmssms)", note->kind, note->summary, note->detail,
                                  note->source, note->link);
        g_variant_builder_add(&releases, "(msmsa(usmssms))", release->version, release->date,
                              &changes);
    }
    UW_EACH (const UwRename, r, notes->renames)
        g_variant_builder_add(&renames, RENAME, r->kind, r->old_name, r->new_name, r->version,
                              r->quote.text, r->quote.source, r->quote.link);
    UW_EACH (const UwMention, m, notes->mentions)
        g_variant_builder_add(&mentions, MENTION, m->kind, m->name, m->key, m->argument, m->version,
                              m->quote.text, m->quote.source, m->quote.link);
    return g_variant_new(UW_NOTES_TYPE, &releases, &renames, &mentions);
}

static void unpack_changes(UwNotedRelease *release, GVariantIter *changes)
{
    UwNote note = {0};
    while (g_variant_iter_next(changes, "(usmssms)", &note.kind, &note.summary, &note.detail,
                               &note.source, &note.link)) {
        note.kind = MIN(note.kind, UW_NOTE_PATCH);
        g_ptr_array_add(release->changes, g_memdup2(&note, sizeof note));
    }
}

UwNotes *uw_notes_unpack(GVariant *packed)
{
    UwNotes *notes = uw_notes_new();
    g_autoptr(GVariantIter) releases = NULL;
    g_autoptr(GVariantIter) renames = NULL;
    g_autoptr(GVariantIter) mentions = NULL;
    g_variant_get(packed, UW_NOTES_TYPE, &releases, &renames, &mentions);
    const char *version = NULL, *date = NULL;
    GVariantIter *changes = NULL;
    while (g_variant_iter_loop(releases, "(m&sm&sa(usmssms))", &version, &date, &changes))
        unpack_changes(uw_notes_add_release(notes, version, date), changes);
    UwRename r = {0};
    while (g_variant_iter_next(renames, RENAME, &r.kind, &r.old_name, &r.new_name, &r.version,
                               &r.quote.text, &r.quote.source, &r.quote.link))
        g_ptr_array_add(notes->renames, g_memdup2(&r, sizeof r));
    UwMention m = {0};
    while (g_variant_iter_next(mentions, MENTION, &m.kind, &m.name, &m.key, &m.argument, &m.version,
                               &m.quote.text, &m.quote.source, &m.quote.link))
        g_ptr_array_add(notes->mentions, g_memdup2(&m, sizeof m));
    return notes;
}
