/* What the readers of Python's many kinds of file fill in, before it becomes the inventory. Every
 * string here belongs to the reader. */
#pragma once

#include "core/ecosystem.h"
#include "core/syntax/node.h"

/* One reading of a tree. */
typedef struct {
    const UwReading *reading;
    GStringChunk *strings;
    GPtrArray *projects;   /* every UwPypiProject, owned */
    GPtrArray *list_paths; /* requirements files that manifests refer to */
    GHashTable *users;     /* a manager's name to its UwPypiUser, read when first needed */
} UwPypiReader;

UwPypiReader uw_pypi_reader_start(const UwReading *reading);
void uw_pypi_reader_clear(UwPypiReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwPypiReader, uw_pypi_reader_clear)

typedef enum {
    UW_PYPI_REQUIRED,
    UW_PYPI_LOCKED,     /* there because something else needs it, for all that the file says */
    UW_PYPI_CONSTRAINT, /* narrows the version of what is installed anyway */
    UW_PYPI_OVERRIDE,   /* replaces every other range for the package */
} UwPypiRole;

typedef struct {
    const char *name;    /* canonical */
    const char *range;   /* NULL if none is written */
    const char *version; /* pinned or locked; else NULL */
    const char *path, *section;
    UwSpan span;         /* of the range */
    const char *index;   /* the name or URL of the only index to ask; may be NULL */
    const char *pythons; /* the range of Pythons that it is for; may be NULL */
    UwOrigin origin;
    UwPypiRole role;
    bool conditional; /* only for some platforms or Pythons */
    bool listed;      /* it is in the inventory */
} UwPypiEntry;

typedef enum {
    UW_PYPI_INDEX_EXTRA,    /* asked before the main one */
    UW_PYPI_INDEX_MAIN,     /* replaces the default; only the first counts */
    UW_PYPI_INDEX_FALLBACK, /* asked for what no other has */
    UW_PYPI_INDEX_EXPLICIT, /* asked only for the packages that name it */
} UwPypiIndexRole;

typedef struct {
    const char *name; /* may be NULL */
    const char *url;  /* NULL for the default */
    UwPypiIndexRole role;
    bool unusable; /* it takes its place in the order, but cannot be asked */
    bool from_user;
} UwPypiIndex;

/* What one place, the project or the user, sets for a manager. */
typedef struct {
    GPtrArray *indexes; /* UwPypiIndex, in order of precedence */
    gint64 minimum_age;
    bool no_index;
    /* Whether the first index that knows a name is the only one asked. */
    enum {
        UW_PYPI_USUAL_ORDER,
        UW_PYPI_FIRST_INDEX,
        UW_PYPI_ALL_INDEXES
    } strategy;
} UwPypiSettings;

/* A folder's packaging files, a Pipfile, a requirements file or a lockfile; or, with nothing but
 * settings, the user's own files. */
typedef struct UwPypiProject UwPypiProject;
struct UwPypiProject {
    UwPypiReader *reader;
    const char *manifest, *root, *manager;
    const char *name, *floor; /* may be NULL */
    GPtrArray *entries;       /* UwPypiEntry */
    GHashTable *by_name;      /* GPtrArray of the first few entries with that name */
    GHashTable *redirects;    /* name to a UwPypiEntry with the origin or index that it is given */
    GPtrArray *claims;        /* UwPypiEntry whose name is a pattern, with the index for those */
    UwPypiSettings settings;
    bool is_user;
    bool is_lock;     /* it is in some project's `locks` */
    bool is_complete; /* it names every package that would be installed */

    /* Each list borrows its UwPypiProject. */
    GPtrArray *locks;   /* the one that its manager installs from comes first */
    UwPypiProject *top; /* the workspace or requirements file that it is part of; may be NULL */
    GPtrArray *parts;   /* what a requirements file includes, however indirectly */
    GPtrArray *bounds;  /* the files that it, or a part of it, takes as constraints */
    UwPypiProject *resolution; /* what pip made of its folder's manifests together; may be NULL */
    UwPypiProject *configured_by; /* the project whose uv settings a compiled file obeys */

    GPtrArray *members, *non_members; /* the globs of a workspace */

    /* Of a requirements file. */
    GPtrArray *includes, *constraints; /* the paths after -r and -c */
    bool compiled_from_project;
    bool only_constrains; /* nothing installs it */
    bool is_bound;        /* it is in some file's `bounds` */
};

/* A file being read into a project. */
typedef struct {
    UwPypiProject *project;
    const char *path;
    GBytes *text;    /* NULL for a variable of the environment, which `path` then names */
    UwLines *lines;  /* made for the first gap */
    unsigned faults; /* how many of its lines could not be read */
} UwPypiFile;

/* A copy that lives as long as the reader; NULL for NULL. */
const char *uw_pypi_keep(UwPypiReader *reader, const char *text);
const char *uw_pypi_keep_name(UwPypiReader *reader, const char *name);
/* The kept path of the file `name` in `folder`, or NULL if there is none. */
const char *uw_pypi_find_file(UwPypiReader *reader, const char *folder, const char *name);

/* Owned by the reader. Its manager is pip, and its root the manifest's folder. */
UwPypiProject *uw_pypi_project_new(UwPypiReader *reader, const char *manifest);
void uw_pypi_project_free(UwPypiProject *project);
/* Copies `entry`, whose strings need not be kept nor its name canonical. A missing `version` is
 * taken from a range that pins one. */
UwPypiEntry *uw_pypi_project_add(UwPypiProject *project, UwPypiEntry entry);
/* Records where `name` comes from, wherever the project requires it. */
void uw_pypi_project_redirect(UwPypiProject *project, const char *name, UwOrigin origin,
                              const char *index);
/* Takes the floor from a range of Pythons, which may be NULL, unless there is one already. */
void uw_pypi_project_set_floor(UwPypiProject *project, const char *range);

/* Each returns false or NULL after adding a gap. The user's files are this machine's, and may be
 * absent. */
bool uw_pypi_file_open(UwPypiFile *file, UwPypiProject *project, const char *path, size_t limit);
typedef UwDocument *(*UwPypiParser)(GBytes *text, GError **error);
UwDocument *uw_pypi_file_parse(UwPypiFile *file, UwPypiParser parser);
void uw_pypi_file_clear(UwPypiFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwPypiFile, uw_pypi_file_clear)
/* Opens and parses a manifest or a settings file. */
UwDocument *uw_pypi_file_load(UwPypiFile *file, UwPypiProject *project, const char *path,
                              UwPypiParser parser);
/* Adds a gap for the line at `offset`. The line is not quoted, since it may hold a password. */
void uw_pypi_file_gap(UwPypiFile *file, size_t offset, const char *reason);

/* Adds the requirement `text`, which stands at `span`, perhaps with escapes. Returns NULL, after
 * adding a gap, if it cannot be read. */
UwPypiEntry *uw_pypi_file_require(UwPypiFile *file, const char *text, UwSpan span,
                                  const char *section, UwPypiRole role);
/* The same for each line of `text`, which stands at `offset`, less blank lines and comments. */
void uw_pypi_file_require_lines(UwPypiFile *file, const char *text, size_t offset,
                                const char *section);
/* Has the requirements file at `relative`, from this file's folder, read as well. */
void uw_pypi_file_refer(UwPypiFile *file, const char *relative, size_t offset);
/* "KIND:NAME", interned. */
const char *uw_pypi_section(const char *kind, const char *name);
