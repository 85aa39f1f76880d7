/* What the readers of Maven's and Gradle's files share. */
#pragma once

#include "core/ecosystem.h"
#include "core/syntax/node.h"

extern const UwEcosystem uw_ecosystem_maven;

/* One pass over a tree. It owns every string and record that the readers hand around. */
typedef struct {
    const UwReading *reading;
    GPtrArray *settings;   /* the user's UwMavenSettings, the strongest first */
    GHashTable *published; /* "group:artifact:version" to UwPom */
    GHashTable *listed;
    const char *gradle_addresses; /* asked for on first use */
    GStringChunk *strings;
    GArray *owned;
} UwMavenReader;

/* A text, and where the repository writes it. */
typedef struct {
    const char *text; /* NULL if it is unknown */
    const char *path; /* NULL if something else decides it, such as a published BOM */
    UwSpan span;      /* empty if it is put together from several parts */
} UwMavenValue;

typedef struct {
    const char *name;
    UwMavenValue version;
    const char *section;
    UwOrigin origin;
    GPtrArray *sources;
} UwMavenDeclaration;

UwMavenReader *uw_maven_reader_new(const UwReading *reading);
void uw_maven_reader_free(UwMavenReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwMavenReader, uw_maven_reader_free)

/* Each result lives as long as the reader. `thing` and `text` may be NULL. */
#define uw_maven_own(reader, thing, free) uw_maven_own_any(reader, thing, (GDestroyNotify)(free))
#define uw_maven_new(reader, Type) ((Type *)uw_maven_own(reader, g_new0(Type, 1), g_free))
void *uw_maven_own_any(UwMavenReader *reader, void *thing, GDestroyNotify free);
GPtrArray *uw_maven_list(UwMavenReader *reader);
GHashTable *uw_maven_table(UwMavenReader *reader);
const char *uw_maven_keep(UwMavenReader *reader, const char *text);
const char *uw_maven_take(UwMavenReader *reader, char *text);
/* "group:artifact"; NULL if either is. */
const char *uw_maven_name(UwMavenReader *reader, const char *group, const char *artifact);
/* Appends to the list under `key`, in a table from uw_maven_table. */
void uw_maven_file_under(UwMavenReader *reader, GHashTable *table, const char *key, void *item);

/* Whether `name` is "group:artifact", and safe as part of a URL. */
bool uw_maven_is_name(const char *name);
/* The length of the folder of test data or templates that holds `path`; 0 if none does. */
size_t uw_maven_fixture_folder(const char *path);
/* Says that such a folder was not read. */
void uw_maven_note_fixture(UwMavenReader *reader, const char *path);
/* A file of the tree, whole or parsed; NULL after a gap. */
GBytes *uw_maven_read_file(UwMavenReader *reader, const char *path);
const UwNode *uw_maven_parse_file(UwMavenReader *reader, const char *path,
                                  UwDocument *(*parse)(GBytes *, GError **));
/* Adds a direct dependency of `manifest`. NULL if it is listed already, or after a gap. */
UwDependency *uw_maven_declare(UwMavenReader *reader, const UwWorkspace *workspace,
                               const char *manifest, const UwMavenDeclaration *declaration);

void uw_maven_read_poms(UwMavenReader *reader);
void uw_maven_read_gradle(UwMavenReader *reader);
bool uw_maven_is_gradle_file(const char *path);
