/* What impact needs to know about an ecosystem's language: how to read a release's API, and how to
 * find its uses. Everything else is shared. */
#pragma once

#include "core/change.h"
#include "core/ecosystem.h"
#include "core/graph.h"
#include "core/imports.h"

typedef enum {
    UW_FILE_OTHER,
    UW_FILE_SOURCE,
    UW_FILE_UNSUPPORTED, /* can import a package, in a dialect that is not read */
    UW_FILE_GENERATED,
    UW_FILE_GENERATED_SOURCE, /* is compiled with the rest, so it is searched, but has no sites */
} UwFileKind;

/* One import in the repository's code. */
typedef struct {
    UwTree *tree;
    const char *path;      /* of the importing file */
    const char *specifier; /* as written */
    const char *mode;      /* as `lower` sets it */
} UwImport;

typedef struct {
    GHashTable *files;          /* path to GBytes, from uw_archive_read */
    const char *const *modules; /* the keys of those to read; "*" alone is all that are public */
    bool ignore_declarations;   /* read the code itself, as the other release has nothing else */
} UwSurfaceRequest;

typedef struct {
    UwContext *context;
    const UwInventory *inventory;
    const char *name;
    const UwDependency *dependency; /* that declares it; may be NULL */
    const UwRelease *release;
    const char *const *modules; /* the keys of those that will be read */
} UwArchiveQuery;

/* A program that lays out source code. */
typedef struct {
    const char *package; /* that a project which uses it depends on; NULL if the toolchain has it */
    const char *const *extensions;
    /* For `sh`, in the project's root: formats stdin to stdout, as if it were `$file`. */
    const char *command;
} UwFormatter;

struct UwLanguageOps {
    /* Optional, in place of uw_registry_download, where a release is more than one file. */
    GBytes *(*download)(UwAsker *asker, const UwArchiveQuery *query, GError **error);

    /* Releases. These run in the confined child. */
    unsigned archive_depth; /* folders above a release's files */
    bool (*is_surface_file)(const char *path);
    /* Optional, in place of uw_archive_read, where the archives differ in layout or are nested. */
    GHashTable *(*unpack)(GBytes *archive, bool (*wanted)(const char *path), GError **error);
    /* Optional, where the package's name does not tell: adds, as strings, each name that code
     * imports the release by, such as its top-level modules. They stand for `import_name`. */
    void (*read_names)(GHashTable *files, GPtrArray *names);
    /* Optional: adds, as strings and best first, the addresses that the release's manifest gives
     * for its source. A monorepo's folder follows as "/tree/HEAD/FOLDER". */
    void (*read_homes)(GHashTable *files, GPtrArray *urls);
    /* Adds each module that exists to UW_DRAFT_MODULES, and marks open what it cannot see. */
    bool (*read_surface)(const UwSurfaceRequest *request, UwDraft *draft, GError **error);

    /* The repository. By the path alone while `text` is NULL. */
    UwFileKind (*classify)(const char *path, GBytes *text);
    /* The name that code imports a package by; beside `read_names` it is optional, and serves
     * for the manifest and for a dependency that the manifest renames. The caller owns it. */
    char *(*import_name)(const char *package);
    /* Optional: whether code can use the package without importing it. */
    bool (*declares_globals)(const char *package);
    /* A byte search: false only if the text cannot import `name`. Without it, `guess_imports` must
     * give the very name. */
    bool (*mentions)(GBytes *text, const char *name);
    /* A byte search for the specifiers that the text may import. Adds strings. */
    void (*guess_imports)(GBytes *text, GPtrArray *specifiers);
    UwSyntax *(*parse)(const char *path, GBytes *text, GError **error);
    void (*lower)(const UwSyntax *syntax, UwGraph *graph);
    /* The key of the module that an import of the package `name` loads; NULL if it is of something
     * else. The caller owns it. */
    char *(*module_key)(const UwImport *import, const char *name);
    /* The repository's file that an import loads, or NULL. Sets `is_guess` where that depends on
     * settings which are not read. The caller owns it. */
    char *(*local_file)(const UwImport *import, bool *is_guess);
    /* Optional: the name of the namespace that a file shares with others, such as its folder or its
     * `package`. The caller owns it. The exports of a unit's files are merged, `local_file` gives
     * the name of a unit (one that does not exist is no harm), and a file counts as importing its
     * own. Of those files, only the ones that spell a name which leads to the package are read. */
    char *(*unit)(UwTree *tree, const char *path, GBytes *text);
    /* Optional: whether an import for which there is no `local_file` might load `path` all the
     * same. */
    bool (*may_load)(const char *specifier, const char *path);

    const UwImportOps *imports;
    const UwFormatter *formatters; /* optional; in the order they run, up to an empty row */
    /* Optional: the text, of the same length, with the imports of `specifiers` where the
     * language's formatter puts them. The caller owns it. */
    GBytes *(*order_imports)(const UwSyntax *syntax, const GPtrArray *specifiers);

    /* Optional: adds the import names of the direct dependencies that need the package, and will
     * get the target too. */
    void (*find_carriers)(UwTree *tree, const UwInventory *inventory, const UwMove *move,
                          GPtrArray *names);

    /* Other packages use a value only through what it implements, so out of sight it can be hit
     * only by the names that the repository spells. */
    bool spells_members;
    /* A compiler checks the code, and types are told apart by the `name` of their shapes. */
    bool has_static_types;
    /* With that: a type stands for no other, but for one whose abstract members it has. No key is
     * required, an optional member is one that some platforms lack, and several results are an
     * object with the members "0", "1" and so on. */
    bool implements_implicitly;
    /* A class is called as a function is, so either may take the place of the other. */
    bool calls_classes;
    /* A named argument that is no longer taken is dropped, where it has UW_TERM_INERT. */
    bool drops_keywords;
    /* Types leave much unsaid, so the reader is asked for UW_MODULE_WORDS (core/words.h). */
    bool compares_words;
    /* Hardly any value shows its type, so what changed is also looked for by name (impact/names.h).
     * The reader is asked for UW_MODULE_OWNERS. */
    bool matches_names;
    /* With static types: a type stands only for those that it declares as its bases, and an object
     * that goes out of sight can be hit only by names that the code spells (impact/classes.h).
     * UW_TERM_SUBCLASS marks a class's objects, and the instance and the constructor's call of a
     * base. A call's `detail` lists the exceptions handled there between spaces, and again after
     * `!` those that are caught. */
    bool has_classes;
    const char *default_export;           /* its name; NULL if the language has none */
    const char *const *universal_members; /* those that every object or function has */
    const char *const *reserved_words;
    /* Those of a type of the runtime, or for "" of its plain values; NULL if unknown. Static. */
    const char *const *(*ambient_members)(const char *type);
};
