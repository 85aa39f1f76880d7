/* Seeded damage to sources and surfaces: every stage must end, and stay within its text. */
#include "ecosystems/npm/js/language.h"
#include "ecosystems/npm/npm.h"
#include "impact/homes.h"
#include "impact/review.h"
#include "tests/support/test.h"

#include <string.h>

#define ROUNDS 300

static const char declarations[] =
    "/// <reference path='./index.d.ts' />\n"
    "import x, * as all from './index'; import y = require('./index'); import Z = all.A;\n"
    "/** @deprecated no */ export declare class A<T = string> extends Promise<T> {\n"
    "  constructor(a?: Partial<B>); static s: A[]; get g(): this; m<U extends B>(...u: U[]): U }\n"
    "export interface B extends Omit<A, 'g'> { [k: string]: 1 | 'a'; (a: B['c']): void; c?: E }\n"
    "export enum E { a, b = 2 } export type F = {[K in keyof B]: B[K]} & (new () => typeof x);\n"
    "declare namespace N.M { export { A as C }; const d: import('./index').A<1> }\n"
    "declare module 'lib' { export * from './index' } export default function (): [A, B];\n";

static const char code[] =
    "const {A, s: t = 1, ...r} = require('./index'), e = module.exports = {A, get g() {}};\n"
    "function B({c}, d = 1) { this.m = d.e; return arguments[0] || new A(); } B.prototype.m = B;\n"
    "(function (o) { o.A = class extends B { static s = 1; async m() {} }; })(exports);\n"
    "Object.defineProperty(e, 'E', {get: () => B}); if (t) e[t] = void 0; else mix(e, this);\n";

static const char uses[] =
    "import d, {A, type B, E as F} from 'lib'; import * as all from 'lib'; export * from 'lib';\n"
    "export class C<T extends B> extends A implements B { constructor(private p: A) { super({c}) "
    "}\n"
    "  @f m = ([a, ...b]: A[], {g = 1}: B) => this.p.m(a, `${b}`).then((x) => x as all.N.M) }\n"
    "for (const k of A.s) try { d()[k].g = <A c='a' {...k}>{F.a}</A> } catch ({m}) { ({m} = all) "
    "}\n"
    "namespace S { export const s = new A({c: 1, m() {}}).s.map((q) => q ?? require('lib')) }\n";

/* Cuts out, repeats or swaps a few stretches. */
static GBytes *damage(GRand *random, const char *text)
{
    GString *out = g_string_new(text);
    for (int edits = g_rand_int_range(random, 0, 4); edits > 0; edits--) {
        int at = g_rand_int_range(random, 0, (int)out->len - 12);
        g_string_erase(out, at, g_rand_int_range(random, 0, 12));
        g_string_insert_len(out, at, text + g_rand_int_range(random, 0, (int)strlen(text) - 9),
                            g_rand_int_range(random, 0, 9));
    }
    return g_string_free_to_bytes(out);
}

static GBytes *read_packed(GRand *random, bool is_typed)
{
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(files, "package.json", uw_text_bytes("{\"name\": \"lib\"}"));
    g_hash_table_insert(files, is_typed ? "index.d.ts" : "index.js",
                        damage(random, is_typed ? declarations : code));
    g_autoptr(UwDraft) draft = uw_draft_new();
    const UwSurfaceRequest request = {files, UW_STRV("import .")};
    g_assert_true(uw_npm_language.read_surface(&request, draft, NULL));
    return uw_draft_pack(draft);
}

static const UwShape *link_nothing(const UwShape *foreign G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return NULL;
}

/* Returns how many sites there are. */
static unsigned search(GBytes *text, const UwSurface *old, const UwSurface *new)
{
    g_autoptr(UwHomes) homes = uw_homes_new(NULL);
    g_autoptr(UwViewer) viewer = uw_viewer_new(link_nothing, NULL);
    g_auto(UwDiff) diff = {&uw_ecosystem_npm, "lib",         "lib", "1.0.0", "2.0.0", old, new,
                           .viewer = viewer,  .homes = homes};
    uw_diff_init(&diff);
    g_autoptr(UwFlow) flow = uw_flow_new(&uw_npm_language);
    flow->diff = &diff;
    g_autoptr(UwSyntax) syntax = uw_npm_language.parse("a.tsx", text, NULL);
    UwGraph *graph = uw_graph_new("a.tsx");
    uw_npm_language.lower(syntax, graph);
    uw_graph_close(graph);
    uw_flow_add_graph(flow, graph);
    UW_EACH (UwTerm, term, graph->terms)
        if (term->kind == UW_TERM_IMPORT)
            uw_flow_give(flow, term, uw_diff_module(&diff, "import .", "lib").value);
    uw_flow_run(flow);
    uw_flow_settle(flow);
    g_autoptr(GPtrArray) sites = uw_sites_new();
    g_autoptr(UwTree) tree = uw_tree_new(NULL);
    g_autoptr(UwConfig) config = uw_config_read(NULL, NULL);
    g_autoptr(UwCode) files = uw_code_open(tree, config, &uw_npm_language);
    g_autoptr(UwReview) review = uw_review_new(flow, files, sites);
    uw_review_flow(review);
    UW_EACH (const UwSite, site, sites)
        g_assert_cmpuint(site->span.end, <=, g_bytes_get_size(text));
    return sites->len;
}

static void test_sources(void)
{
    g_autoptr(GRand) random = uw_test_random();
    unsigned sites = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GBytes) before = read_packed(random, round % 2 == 0);
        g_autoptr(GBytes) after = read_packed(random, round % 2 == 0);
        g_autoptr(UwSurface) old = uw_surface_unpack(before, NULL);
        g_autoptr(UwSurface) same = uw_surface_unpack(before, NULL);
        g_autoptr(UwSurface) new = uw_surface_unpack(after, NULL);
        g_autoptr(GBytes) text = damage(random, uses);
        g_assert_cmpuint(search(text, old, same), ==, 0);
        sites += search(text, old, new);
    }
    g_assert_cmpuint(sites, >, 0);
}

/* The confined child's answer is not trusted. */
static void test_surfaces(void)
{
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(GBytes) packed = read_packed(random, true);
    g_autoptr(UwSurface) whole = uw_surface_unpack(packed, NULL);
    g_autoptr(GBytes) text = uw_text_bytes(uses);
    unsigned accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        size_t words = g_bytes_get_size(packed) / sizeof(guint32);
        guint32 *copy = g_memdup2(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
        for (int i = 0; i < 3; i++)
            copy[g_rand_int_range(random, 0, (int)words)] = g_rand_int_range(random, 0, 18);
        g_autoptr(GBytes) damaged = g_bytes_new_take(copy, g_bytes_get_size(packed));
        g_autoptr(UwSurface) surface = uw_surface_unpack(damaged, NULL);
        accepted += surface != NULL;
        if (surface != NULL)
            search(text, round % 2 == 0 ? surface : whole, round % 2 == 0 ? whole : surface);
    }
    g_assert_cmpuint(accepted, >, 0);
    g_assert_cmpuint(accepted, <, ROUNDS);
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/damage/sources", test_sources);
    g_test_add_func("/damage/surfaces", test_surfaces);
    return g_test_run();
}
