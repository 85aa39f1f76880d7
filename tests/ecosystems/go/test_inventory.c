#include "tests/support/listing.h"

#define MOD(text) UW_STRV("go.mod", "module app.example/m\n" text)

static const UwListingCase cases[] = {
    {"/require/lines-and-blocks",
     MOD("go 1.21\ntoolchain go1.22.1\nrequire a.example/a v1.0.0\nrequire ()\n"
         "require ( // why\n\t\"a.example/b\" \"v0.2.0\"\n\n\t// c\n"
         "\ta.example/c/v2 v2.0.0// indirect\n\ta.example/d v3.0.0+incompatible // indirect; x\n"
         "\ta.example/e v1.0.0 // indirectly\n)"),
     "go.mod: floor=1.21\na.example/a v1.0.0 <v1.0.0>\na.example/b v0.2.0 <v0.2.0>\n"
     "a.example/c/v2 v2.0.0 <v2.0.0> transitive\n"
     "a.example/d v3.0.0+incompatible <v3.0.0+incompatible> transitive\n"
     "a.example/e v1.0.0 <v1.0.0>\n"},
    {"/require/a-tool-is-direct",
     MOD("tool a.example/t/sub/cmd/x\ntool app.example/m/cmd\n"
         "require a.example/t v1.0.0 // indirect\nrequire a.example/t/sub v1.1.0 // indirect\n"),
     "a.example/t v1.0.0 <v1.0.0> transitive\na.example/t/sub v1.1.0 <v1.1.0> tool\n"},
    {"/require/a-branch-is-no-version", MOD("require a.example/a main\n"), "a.example/a - <main>\n",
     "go.mod: a.example/a is required at `main`*go mod tidy*"},
    {"/replace/fork-folder-and-version",
     MOD("require (\na.example/a v1.0.0\na.example/b v1.0.0\na.example/c v1.0.0\n"
         "a.example/d v1.0.0\n)\nreplace a.example/a => fork.example/a v1.5.0\n"
         "replace a.example/b => ../b\nreplace a.example/c v0.9.0 => ./c\n"
         "replace a.example/d v1.0.0 => a.example/d v1.0.1\nreplace a.example/d => ./d\n"),
     "fork.example/a v1.5.0 <v1.5.0> follows alias=a.example/a\na.example/b - <v1.0.0> path\n"
     "a.example/c v1.0.0 <v1.0.0>\na.example/d v1.0.1 <v1.0.1> follows\n"},
    {"/exclude",
     MOD("require a.example/a v1.0.0\nexclude (\na.example/a v1.1.0\na.example/b v1.2.0\n)\n"),
     "a.example/a v1.0.0 <v1.0.0> not=v1.1.0\n"},
    {"/work/members-share-replacements-and-exclusions",
     UW_STRV("go.work", "go 1.22\nuse (\n./a\n./b/\n)\nreplace x.example/x => x.example/x v1.3.0\n",
             "a/go.mod",
             ("module app.example/a\nrequire app.example/b v0.0.0\nrequire x.example/x v1.0.0\n"
              "require x.example/y v1.0.0\nreplace x.example/x v1.0.0 => ./x\n"),
             "b/go.mod", "module app.example/b\nexclude x.example/y v1.1.0\n", "c/go.mod",
             "module app.example/c\nrequire x.example/x v1.0.0\n"),
     "a/go.mod: root=.\nb/go.mod: root=.\napp.example/b - <v0.0.0> workspace\n"
     "x.example/x v1.3.0 <v1.3.0> at=go.work follows\nx.example/y v1.0.0 <v1.0.0> not=v1.1.0\n"
     "x.example/x v1.0.0 <v1.0.0>\n"},
    {"/work/member-outside", UW_STRV("go.work", "use ../other\n"), "",
     "go.work: `use ../other` names no module*"},
    {"/testdata-and-vendor-are-not-the-project",
     UW_STRV("x/testdata/go.mod", "broken", "vendor/a/go.mod", "broken", "mytestdata/go.mod",
             "require a.example/a v1.0.0\n"),
     "a.example/a v1.0.0 <v1.0.0>\n"},
    {"/broken/the-rest-is-read", MOD("require a.example/a\nrequire a.example/b v1.0.0\n"),
     "a.example/b v1.0.0 <v1.0.0>\n", "go.mod: line 2: expected `require PATH VERSION`*"},
    {"/broken/open-block", MOD("require (\na.example/a v1.0.0\n"), "a.example/a v1.0.0 <v1.0.0>\n",
     "go.mod: line 3: the `require` block has no `)`*"},
    {"/broken/merge-conflict", MOD("<<<<<<< HEAD\n"), "", "go.mod: line 2: unknown directive*"},
    {"/broken/open-string", MOD("require \"a.example/a v1.0.0\n"), "",
     "go.mod: line 2: a quoted string does not end*"},
};

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    for (const char *const *name = UW_STRV("GOPROXY", "GOPRIVATE", "GONOPROXY", "GOENV");
         *name != NULL; name++)
        g_unsetenv(*name);
    UW_TEST_ADD(cases, uw_test_check_listing);
    return g_test_run();
}
