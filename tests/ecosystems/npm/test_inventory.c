#include "tests/support/listing.h"

#define JSON(...) #__VA_ARGS__
#define NEEDS(...) "package.json", "{\"dependencies\": {" #__VA_ARGS__ "}}"
#define PACKAGES(...) "package-lock.json", "{\"packages\": {" #__VA_ARGS__ "}}"

/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const UwListingCase manifests[] = {
    {"/manifest/sections",
     UW_STRV("package.json", JSON({
         "engines": {"node": "^18.17 || >=20"},
         "dependencies": {"a": "^1.0.0", "b": "=v1.2.3", "c": "next", "d": "", "//": "a remark"},
         "devDependencies": {"e": "1.0.0", "e": "2.0.0"},
         "optionalDependencies": {"f": "~1"}, "peerDependencies": {"g": ">=1"}})),
     "package.json: floor=18.17.0\na - <^1.0.0>\nb 1.2.3 <=v1.2.3>\nc - <next>\nd -\n"
     "e 2.0.0 <2.0.0> devDependencies\nf - <~1> optionalDependencies\n"
     "g - <>=1> follows peerDependencies\n"},
    {"/manifest/origins",
     UW_STRV(NEEDS("a": "npm:@s/b@^3.0.1", "c": "file:../c", "d": "o/d#v1", "e": "workspace:*",
                   "f": "https://files.example/f.tgz")),
     "@s/b - <^3.0.1> alias=a\nc - <file:../c> path\nd - <o/d#v1> git\n"
     "e - <workspace:*> workspace\nf - <https://files.example/f.tgz> url\n"},
    {"/manifest/workspaces-without-a-lockfile",
     UW_STRV("package.json", JSON({"workspaces": ["./{apps,libs}/*", "!libs/old"],
                                   "engines": {"node": ">=18"}}),
             "apps/a/package.json", JSON({"dependencies": {"l": "^1"}, "devDependencies": {"l": "^2"}}),
             "libs/l/package.json", JSON({"name": "l", "version": "1.1.0", "engines": {"node": "20"}}),
             "libs/old/package.json", JSON({"dependencies": {"l": "^1"}})),
     "package.json: floor=18.0.0\napps/a/package.json: floor=18.0.0 root=.\n"
     "libs/l/package.json: floor=20.0.0 root=.\n"
     "l - <^1> workspace\nl - <^2> devDependencies\nl - <^1>\n"},
    {"/manifest/overrides",
     UW_STRV("package.json", JSON({
         "dependencies": {"a": "^1", "b": "^1"},
         "overrides": {"a": "^1", "b": "$b", "p": {"c": "3.0.0"}, "d": "npm:e@1.0.0", "f": "9"},
         "resolutions": {"c": "1"}}),
             PACKAGES("node_modules/a": {"version": "1.0.0"}, "node_modules/b": {"version": "1.0.0"},
                      "node_modules/c": {"version": "2.0.0"},
                      "node_modules/p/node_modules/c": {"version": "3.0.0"},
                      "node_modules/d": {"name": "e", "version": "1.0.0"})),
     "a 1.0.0 <^1> limit=^1\nb 1.0.0 <^1>\na 1.0.0 <^1> follows overrides limit=^1\n"
     "c 3.0.0 <3.0.0> follows overrides\ne 1.0.0 <1.0.0> follows overrides alias=d limit=1.0.0\n"
     "c 2.0.0 <2.0.0> transitive\n"},
    {"/manifest/resolutions",
     UW_STRV("package.json", JSON({"packageManager": "yarn@1.22.22",
         "resolutions": {"**/@s/a": "1.0.0", "@s/p/**/@s/b": "2.0.0"}})),
     "@s/a 1.0.0 <1.0.0> follows resolutions limit=1.0.0\n@s/b 2.0.0 <2.0.0> follows resolutions\n"},
    {"/manifest/pnpm-catalogs-and-overrides",
     UW_STRV(NEEDS("a": "catalog:", "b": "catalog:old"),
             "pnpm-workspace.yaml",
             "packages: [m]\ncatalog:\n  a: ^1.0.0 # é\ncatalogs:\n  old: {b: 'npm:c@1.10'}\n"
             "overrides:\n  p@>1>d: 2.0.0\n  e@<2: ^2\n  f: '-'\n",
             "m/package.json", JSON({"dependencies": {"a": "catalog:default"}})),
     "m/package.json: root=.\na - <^1.0.0> at=pnpm-workspace.yaml\n"
     "c - <1.10> at=pnpm-workspace.yaml alias=b\na - <^1.0.0> at=pnpm-workspace.yaml\n"
     "d 2.0.0 <2.0.0> follows overrides\ne - <^2> follows overrides\n"},
    {"/manifest/bun-catalog",
     UW_STRV("package.json", JSON({"workspaces": {"packages": ["m"], "catalog": {"a": "1.0.0"}}}),
             "m/package.json", JSON({"dependencies": {"a": "catalog:"}})),
     "m/package.json: root=.\na 1.0.0 <1.0.0> at=package.json\n"},
    {"/manifest/no-catalog-entry", UW_STRV(NEEDS("a": "catalog:", "b": "1")), "b - <1>\n",
     "package.json: `a` refers to `catalog:`, which has no entry*"},
    {"/manifest/broken-catalog-is-one-gap",
     UW_STRV(NEEDS("a": "catalog:", "b": "1"), "pnpm-workspace.yaml", "catalog: ["), "b - <1>\n",
     "pnpm-workspace.yaml: line 2: not valid YAML*"},
    {"/manifest/range-is-no-string", UW_STRV(NEEDS("a": {}, "b": "1")), "b - <1>\n",
     "package.json: the range of `a` is not a string*"},
    {"/manifest/section-is-no-object", UW_STRV("package.json", JSON({"dependencies": ["a"]})), "",
     "package.json: `dependencies` is not an object*"},
    {"/manifest/broken-beside-a-lockfile",
     UW_STRV("package.json", "{\n\"a\": 1,\n}", PACKAGES("node_modules/a": {"version": "1.0.0"})),
     "a 1.0.0 <1.0.0> transitive\n", "package.json: line 3: not valid JSON*"},
};

static const UwListingCase lockfiles[] = {
    {"/npm/version-1",
     UW_STRV(NEEDS("a": "npm:b@^1", "c": "^1"), "npm-shrinkwrap.json", JSON({"dependencies": {
         "a": {"version": "npm:b@1.1.0", "dependencies": {"c": {"version": "2.0.0"}}},
         "c": {"version": "https://npm.example/c/-/c-1.2.0.tgz"},
         "d": {"version": "1.0.0", "resolved": "./d-1.0.0.tgz"},
         "e": {"version": "github:o/e#abc"}, "f": {"optional": true}}}),
             PACKAGES("node_modules/unread": {"version": "1.0.0"})),
     "b 1.1.0 <^1> alias=a\nc 1.2.0 <^1>\nc 2.0.0 <2.0.0> transitive\nd - path transitive\n"
     "e - git transitive\n"},
    {"/npm/version-1-workspaces",
     UW_STRV("package.json", JSON({"workspaces": ["m"]}),
             "m/package.json", JSON({"dependencies": {"a": "^2"}}),
             "package-lock.json", JSON({"dependencies": {"a": {"version": "1.0.0"},
                 "m": {"version": "file:m", "dependencies": {"a": {"version": "2.0.0"}}}}})),
     "m/package.json: root=.\na 2.0.0 <^2>\na 1.0.0 <1.0.0> transitive\nm - path transitive\n"},
    {"/npm/workspaces",
     UW_STRV("package.json", JSON({"workspaces": ["p/*"], "dependencies": {"a": "^1"}}),
             "p/x/package.json", JSON({"name": "x", "dependencies": {"a": "^2", "y": "*"}}),
             "p/y/package.json", JSON({"name": "y", "dependencies": {"a": "^1"}}),
             PACKAGES("": {}, "p/x": {}, "p/y": {}, "node_modules/y": {"link": true, "resolved": "p/y"},
                      "node_modules/a": {"version": "1.0.0", "dependencies": {"u": "https://f.example/u"}},
                      "node_modules/u": {"version": "1.0.0", "resolved": "https://f.example/u"},
                      "p/x/node_modules/a": {"version": "2.0.0"})),
     "p/x/package.json: root=.\np/y/package.json: root=.\n"
     "a 1.0.0 <^1>\na 2.0.0 <^2>\ny - <*> workspace\na 1.0.0 <^1>\nu - url transitive\n"},
    {"/npm/stale",
     UW_STRV(NEEDS("a": "^2", "b": "1.0.0"), PACKAGES("node_modules/a": {"version": "1.0.0"})),
     "a - <^2>\nb - <1.0.0>\na 1.0.0 <1.0.0> transitive\n",
     "package-lock.json: it does not hold what package.json asks for `a` and 1 more; run `npm*"},
    {"/npm/optional-and-peer-may-be-absent",
     UW_STRV("package.json", JSON({"optionalDependencies": {"a": "1"}, "peerDependencies": {"b": "1"}}),
             PACKAGES("": {})),
     "a - <1> optionalDependencies\nb - <1> follows peerDependencies\n"},
    {"/npm/entry-without-version", UW_STRV(PACKAGES("node_modules/a": {})), "",
     "package-lock.json: no version can be read for `a`*"},
    {"/npm/not-a-lockfile", UW_STRV(NEEDS("a": "1"), "package-lock.json", "[]"), "a - <1>\n",
     "package-lock.json: it is not an npm lockfile*"},
    {"/pnpm/version-5",
     UW_STRV(NEEDS("@s/a": "^1", "b": "npm:c_d@^1"), "pnpm-lock.yaml",
             "lockfileVersion: 5.4\ndependencies:\n  '@s/a': 1.0.0_@s+p@2.0.0\n  b: /c_d/1.1.0\n"
             "packages:\n  /@s/a/1.0.0_@s+p@2.0.0: {}\n  /c_d/1.1.0: {}\n"
             "  git.example/o/e/abc: {name: e, version: 1.0.0, resolution: {commit: abc}}\n"
             "  npm.example/f/1.0.0: {name: f, version: 1.0.0}\n"),
     "@s/a 1.0.0 <^1>\nc_d 1.1.0 <^1> alias=b\ne - git transitive\nf 1.0.0 <1.0.0> transitive\n"},
    {"/pnpm/version-6",
     UW_STRV(NEEDS("@s/a": "^1"), "pnpm-lock.yaml",
             "lockfileVersion: '6.0'\ndependencies:\n  '@s/a': {version: 1.0.0(@s/p@2.0.0)}\n"
             "packages:\n  /@s/a@1.0.0(@s/p@2.0.0): {}\n  /@s/p@2.0.0: {}\n"),
     "@s/a 1.0.0 <^1>\n@s/p 2.0.0 <2.0.0> transitive\n"},
    {"/pnpm/version-9",
     UW_STRV(NEEDS("a": "npm:b@^1", "m": "^1"), "m/package.json", JSON({"dependencies": {"b": "^2"}}),
             "pnpm-lock.yaml",
             "lockfileVersion: '9.0'\nimporters:\n"
             "  .: {dependencies: {a: {version: b@1.0.0(p@1.0.0)}, m: {version: 'link:m'}}}\n"
             "  m: {dependencies: {b: {version: 2.0.0}}}\n"
             "packages:\n  b@1.0.0: {}\n  b@2.0.0: {}\n  c@file:c: {}\n"),
     "m/package.json: root=.\nb 1.0.0 <^1> alias=a\nm - <^1> workspace\nb 2.0.0 <^2>\n"
     "c - path transitive\n"},
    {"/pnpm/unknown-version", UW_STRV("pnpm-lock.yaml", "lockfileVersion: '12.0'\n"), "",
     "pnpm-lock.yaml: lockfileVersion 12.0 is not supported*"},
    {"/yarn/version-1",
     UW_STRV(NEEDS("a": ">=1 <2", "b": "npm:@s/c@^1"), "yarn.lock",
             "# yarn lockfile v1\n\n\"a@>=1 <2\", a@^1.1:\n  version \"1.1.0\"\n  dependencies:\n"
             "    version \"^9\"\n\n\"@s/c@^1.2\", \"b@npm:@s/c@^1\":\n  version \"1.2.0\"\n\n"
             "d@o/d:\n  version \"1.0.0\"\n\nversion@^9:\n  version \"9.0.0\"\n"),
     "a 1.1.0 <>=1 <2>\n@s/c 1.2.0 <^1> alias=b\nd - git transitive\nversion 9.0.0 <9.0.0> transitive\n"},
    {"/yarn/version-2",
     UW_STRV("package.json", JSON({"resolutions": {"b": "2.0.0"}, "dependencies": {
                 "a": "^1", "b": "^1", "c": "patch:c@npm%3A1.0.0#./c.patch"}}),
             "yarn.lock",
             "__metadata:\n  version: 8\n\n\"a@npm:^1, a@npm:^1.1\":\n  version: 1.1.0\n"
             "  resolution: \"a@npm:1.1.0::__archiveUrl=x\"\n\n"
             "? \"b@npm:2.0.0\"\n: version: 2.0.0\n  resolution: \"b@npm:2.0.0\"\n\n"
             "\"c@npm:1.0.0\":\n  version: 1.0.0\n  resolution: \"c@npm:1.0.0\"\n\n"
             "\"top@workspace:.\":\n  version: 0.0.0-use.local\n  resolution: \"top@workspace:.\"\n"),
     "a 1.1.0 <^1>\nb 2.0.0 <^1> limit=2.0.0\nc 1.0.0 follows\n"
     "b 2.0.0 <2.0.0> follows resolutions limit=2.0.0\n"},
    {"/yarn/alias-in-the-key",
     UW_STRV(NEEDS("a@npm:b": "1"), "yarn.lock", "\"a@npm:b@1\":\n  version \"1.0.0\"\n"),
     "b 1.0.0 <1> alias=a\n"},
    {"/yarn/archive-by-url",
     UW_STRV("yarn.lock", "\"a@https://npm.example/a/-/a-1.0.0.tgz\":\n  version \"1.0.0\"\n"
                          "\"b@https://npm.example/c/-/c-1.0.0.tgz\":\n  version \"1.0.0\"\n"),
     "a 1.0.0 <1.0.0> transitive\nb - url transitive\n"},
    {"/yarn/merge-conflict", UW_STRV("yarn.lock", "a@1:\n<<<<<<< HEAD\n  version \"1.0.0\"\n"), "",
     "yarn.lock: line 2: a merge conflict*"},
    {"/bun/text",
     UW_STRV("package.json", JSON({"workspaces": ["m"], "dependencies": {"a": "^1"}}),
             "m/package.json", JSON({"name": "@s/m", "dependencies": {"a": "^2"}}),
             "bun.lock", JSON({"lockfileVersion": 1, "workspaces": {"": {}, "m": {"name": "@s/m",},},
                 "packages": {"@s/m": ["@s/m@workspace:m"], "a": ["a@1.0.0", ",]"],
                              "@s/m/a": ["a@2.0.0"], "a/b": ["b@3.0.0"],},})),
     "m/package.json: root=.\na 1.0.0 <^1>\na 2.0.0 <^2>\nb 3.0.0 <3.0.0> transitive\n"},
    {"/bun/binary", UW_STRV(NEEDS("a": "1"), "bun.lockb", "\1"), "a - <1>\n",
     "bun.lockb: *--save-text-lockfile*"},
    {"/two-lockfiles/undecided",
     UW_STRV(PACKAGES("node_modules/a": {"version": "1.0.0"}), "yarn.lock", "a@2:\n  version 2.0.0\n"),
     "a 2.0.0 <2.0.0> transitive\n", "package-lock.json: not read, as yarn.lock*`packageManager`*"},
    {"/two-lockfiles/decided",
     UW_STRV("package.json", JSON({"packageManager": "npm@10.0.0"}),
             PACKAGES("node_modules/a": {"version": "1.0.0"}), "yarn.lock", "a@2:\n  version 2.0.0\n"),
     "a 1.0.0 <1.0.0> transitive\n"},
};

static const UwListingCase settings[] = {
    {"/settings/npmrc",
     UW_STRV(NEEDS("a": "1", "@s/b": "1"), ".npmrc",
             "; remark\nregistry = https://a.example/ # why\n@s:registry=\"https://s.example\"\n"),
     "a - <1> from=https://a.example/\n@s/b - <1> from=https://s.example\n"},
    {"/settings/yarnrc",
     UW_STRV(NEEDS("@s/b": "1"), "yarn.lock", "\"@s/b@1\":\n  version \"1.0.0\"\n", ".yarnrc",
             "\"@s:registry\" \"https://s.example\"\n"),
     "@s/b 1.0.0 <1> from=https://s.example\n"},
    {"/settings/yarnrc-yml-and-no-npmrc",
     UW_STRV(NEEDS("a": "1", "@s/b": "1"), ".npmrc", "registry=https://a.example\n", ".yarnrc.yml",
             "npmScopes:\n  s:\n    npmRegistryServer: ${PATH:-https://s.example}\n"),
     "a - <1>\n@s/b - <1> from=https://s.example\n"},
    {"/settings/yarnrc-yml-beside-a-broken-lockfile",
     UW_STRV(NEEDS("a": "1"), "yarn.lock", "broken", ".yarnrc.yml", "npmRegistryServer: https://a.example"),
     "a - <1> from=https://a.example\n", "yarn.lock: line 1: *"},
    {"/settings/pnpm-workspace",
     UW_STRV(NEEDS("a": "1", "@s/b": "1"), "pnpm-workspace.yaml",
             "registries:\n  default: https://a.example\n  '@s': https://s.example\n"),
     "a - <1> from=https://a.example\n@s/b - <1> from=https://s.example\n"},
    {"/settings/bunfig",
     UW_STRV(NEEDS("a": "1", "@s/b": "1"), "bunfig.toml",
             "[install]\nregistry = 'https://a.example'\n[install.scopes]\ns = {url = 'https://s.example'}\n"),
     "a - <1> from=https://a.example\n@s/b - <1> from=https://s.example\n"},
    {"/settings/no-variable-for-a-repository",
     UW_STRV(NEEDS("a": "1"), ".npmrc", "registry=https://a.example/${PATH}\n"),
     "a - <1> from=https://a.example/${PATH}\n", ".: the project's `registry` setting uses a variable*"},
    {"/settings/age-is-no-number", UW_STRV(NEEDS("a": "1"), ".npmrc", "min-release-age=soon\n"),
     "a - <1>\n", ".: the manager's minimum release age is not a number*"},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

int main(int argc, char **argv)
{
    clearenv(); /* of this machine's registry settings */
    g_setenv("PATH", "/nowhere", true);
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(manifests, uw_test_check_listing);
    UW_TEST_ADD(lockfiles, uw_test_check_listing);
    UW_TEST_ADD(settings, uw_test_check_listing);
    return g_test_run();
}
