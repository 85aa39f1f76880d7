/* The JVM: Maven and Gradle builds, whose packages come from Maven repositories. */
#include "core/base/path.h"
#include "ecosystems/maven/jvm/language.h"
#include "ecosystems/maven/reader.h"
#include "ecosystems/maven/registry.h"
#include "ecosystems/maven/resolved.h"
#include "ecosystems/maven/run/checks.h"
#include "ecosystems/maven/run/manager.h"
#include "ecosystems/maven/version.h"

#include <string.h>

static bool is_manifest(const char *path)
{
    return strcmp(uw_path_name(path), "pom.xml") == 0 || uw_maven_is_gradle_file(path);
}

static void read_builds(const UwReading *reading)
{
    g_autoptr(UwMavenReader) reader = uw_maven_reader_new(reading);
    uw_maven_read_poms(reader);
    uw_maven_read_gradle(reader);
    uw_maven_finish_builds(reader);
}

const UwEcosystem uw_ecosystem_maven = {
    .name = "maven",
    .osv_name = "Maven",
    .purl_type = "maven",
    .github_name = "maven",
    .versioning = &uw_maven_versioning,
    .is_manifest = is_manifest,
    .read = read_builds,
    .registry = &uw_maven_registry,
    .language = &uw_jvm_language,
    .manager = &uw_maven_manager,
    .checks = &uw_maven_checks,
};
