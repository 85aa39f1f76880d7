/* Release notes as data. Every string is owned, is valid UTF-8, and is a stranger's text. */
#pragma once

#include "core/change.h"
#include "core/ecosystem.h"
#include "core/site.h"

typedef enum {
    UW_NOTE_BREAKING,
    UW_NOTE_MINOR,
    UW_NOTE_PATCH,
} UwNoteKind;

/* One change: an item of a changelog, or a section of a guide. Its text keeps inline markup. */
typedef struct {
    UwNoteKind kind;
    char *summary; /* on one line */
    char *detail;  /* may be NULL */
    char *source;  /* "marked@4.0.7/CHANGELOG.md:12", whose end is the line */
    char *link;    /* to its section; may be NULL */
} UwNote;

typedef struct {
    char *version;      /* NULL for a guide that names none */
    char *date;         /* "2024-05-01"; may be NULL */
    GPtrArray *changes; /* UwNote */
} UwNotedRelease;

typedef enum {
    UW_RENAME_SYMBOL,
    UW_RENAME_KEY,    /* an option or a keyword, after what takes it if that is said: "get.url" */
    UW_RENAME_MOVE,   /* `new_name` is the new home and the same last part: "pkg.mod.name" */
    UW_RENAME_MODULE, /* both are import paths or names of packages, as written: "a/b-c" */
} UwRenameKind;

/* A statement that one name became another. Names are dotted identifiers without call brackets,
 * however the language joins them: "alias", "Client.get". A new home may be an import path. */
typedef struct {
    char *old_name, *new_name;
    char *version; /* the release that it is filed under; NULL where no heading names one */
    UwQuote quote;
    UwRenameKind kind;
} UwRename;

typedef enum {
    UW_MENTION_CHANGED,
    UW_MENTION_STRICTER, /* it accepts less than it did */
    UW_MENTION_DEFAULT,  /* what it does without its option `key` has changed */
    UW_MENTION_REMOVED,
    UW_MENTION_NO_SUCCESSOR, /* removed, and the note says that nothing replaces it */
} UwMentionKind;

/* A statement that something works differently or is gone, which names no replacement. */
typedef struct {
    UwMentionKind kind;
    char *name;     /* as in a UwRename */
    char *key;      /* the option or keyword of `name` that is meant; with it, `name` may be "" */
    char *argument; /* a string that only the calls which are meant pass; may be NULL */
    char *version;  /* may be NULL */
    UwQuote quote;
} UwMention;

typedef struct {
    GPtrArray *releases; /* UwNotedRelease, each version once; newest first, after a NULL one */
    GPtrArray *renames;  /* UwRename */
    GPtrArray *mentions; /* UwMention */
} UwNotes;

UwNotes *uw_notes_new(void);
void uw_notes_free(UwNotes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwNotes, uw_notes_free)
/* "breaking", "minor" or "patch". */
const char *uw_note_kind_name(UwNoteKind kind);

/* The notes of the releases after `from` up to the move's target: from the target's archive, else
 * from its source repository. Cached. Never NULL: where there are none, a note in `gaps` says why.
 */
UwNotes *uw_notes_find(UwContext *context, const UwEcosystem *ecosystem, const UwMove *move,
                       const char *from, UwGaps *gaps);

/* Only so much of a file is read: its newest releases, as changelogs are ordered. */
#define UW_NOTES_MAX_BYTES (8 * UW_MIB)

typedef struct {
    GBytes *text;
    const char *source;  /* ends in the file's name, which tells its format */
    const char *link;    /* where a browser shows it; may be NULL */
    const char *version; /* with `date`: of the one release that a Markdown text is about */
    const char *date;
} UwNotesFile;

/* FROM < version <= TO. Either may be NULL, for no bound. */
typedef struct {
    const UwVersioning *versioning;
    const char *from, *to;
} UwNotesRange;

/* Whether a path is that of a changelog or a migration guide. */
bool uw_notes_is_file(const char *path);
/* Adds what a file says of the range. Pure: a stranger's file is read in a confined child. */
void uw_notes_read(UwNotes *notes, const UwNotesFile *file, const UwNotesRange *range);
