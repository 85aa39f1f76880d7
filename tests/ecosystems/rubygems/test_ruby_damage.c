/* Seeded damage to a gem and to its user: reading and lowering must end, and stay within the text.
 */
#include "ecosystems/rubygems/ruby/language.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#define ROUNDS 150
#define SIGNS "()[]{}.:,;=|&*@#<%>\"\n Aa"

static const char code[] =
    "require 'lib/a'; autoload :Z, \"lib/#{z}\"\n"
    "module Lib; P = Struct.new(:x, *Y) { def y = x }; A, B = 1, 2; C = ::Lib::P\n"
    "  class D::E < C; include Lib; extend self; attr_accessor :a, *%i[b c]; alias d a\n"
    "    # @deprecated no\n"
    "    private def f(a, (b, c), d = 1, *e, g:, h: 2, **i, &j) = j.call(@k ||= E.new(g:))\n"
    "    class << self; def_delegator :@a, :b, :c; delegate :d, to: :e, prefix: true; end\n"
    "    def self.included(base) = base.extend(Lib).send(:include, D); module_function :f\n"
    "    def initialize(...); warn <<~A; super; yield self; return a.b += 1, c[1] = 2; end\n"
    "      deprecated #{a}\n"
    "    A\n"
    "    deprecate :f, :g, 2030, 1; define_method(:m) { |n| instance_eval(n) }\n"
    "    deprecate_constant :C; String.class_eval { def s; raise E, 1; end }\n"
    "  rescue E, *F => e then case e in {a: [b, *]} then $g = @@h&.i(&:j) end\n"
    "end end\n"
    "describe(Lib::P) { let(:a) { instance_double('Lib::P', x: 1) }; allow(a).to receive(:x) }\n";

static bool read_gem(GBytes *text)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(files, "lib/lib.rb", text);
    g_autoptr(UwDraft) draft = uw_draft_new();
    const UwSurfaceRequest request = {files, UW_STRV(UW_MODULE_OWNERS)};
    g_assert_true(uw_ruby_language.read_surface(&request, draft, NULL));
    g_autoptr(GBytes) packed = uw_draft_pack(draft);
    g_autoptr(UwSurface) surface = uw_surface_unpack(packed, NULL);
    return surface != NULL && uw_surface_module(surface, "require lib") != NULL;
}

/* Returns the first line that was too deep. */
static unsigned lower(const char *path, GBytes *text)
{
    g_autoptr(UwSyntax) syntax = uw_ruby_language.parse(path, text, NULL);
    g_autoptr(UwGraph) graph = uw_graph_new(path);
    uw_ruby_language.lower(syntax, graph);
    uw_graph_close(graph);
    UW_EACH (const UwTerm, term, graph->terms)
        g_assert_cmpuint(term->span.end, <=, g_bytes_get_size(text));
    return graph->unread_line;
}

static void test_sources(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GBytes) text = uw_test_damage(random, code, SIGNS);
        g_autoptr(GBytes) view =
            uw_test_damage(random, "<p><%= a # b -%><%% c %><%# d %><%- e %><%", SIGNS);
        g_assert_true(read_gem(text));
        g_assert_cmpuint(lower("a.rb", text) + lower("a.erb", view), ==, 0);
    }
}

static void test_depth(void)
{
    for (const char *const *link = UW_STRV(".a", "::A", " + A", "[1]"); *link != NULL; link++) {
        GString *chain = g_string_new("class A; def a = A");
        for (int i = 0; i < 1000; i++)
            g_string_append(chain, *link);
        g_autoptr(GBytes) text = g_string_free_to_bytes(g_string_append(chain, "\nend"));
        g_assert_true(read_gem(text));
        g_assert_cmpuint(lower("a.rb", text), ==, 1);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/ruby/damage/sources", test_sources);
    g_test_add_func("/ruby/damage/depth", test_depth);
    return g_test_run();
}
