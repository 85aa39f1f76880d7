#include "notice/marks.h"
#include "tests/support/test.h"

#include <string.h>

/* Each marks `old`. "?" is advice that is no plain name, and "" is none. */
static const struct Case {
    const char *name, *mark, *successor;
} cases[] = {
    {"/marks/jsdoc", "@deprecated Use `next` instead.", "next"},
    {"/marks/jsdoc-link", "@deprecated since 2.0 use {@link Client.next | that}", "Client.next"},
    {"/marks/jsdoc-plain", "@deprecated - please use next", "next"},
    {"/marks/kind", "@deprecated Use the `next` option instead. Will be removed in 3.", "next"},
    {"/marks/favour", "@deprecated in favour of `this.next()`", "next()"},
    {"/marks/javadoc", "@deprecated As of 2, replaced by {@link #next(int, T)}", "next(int,T)"},
    {"/marks/go", "Deprecated: Use [Client.Next] instead.", "Client.Next"},
    {"/marks/go-do-not", "Deprecated: Do not use. Use Next instead.", "Next"},
    {"/marks/go-path", "Deprecated: use lib/other.Next instead.", "lib/other.Next"},
    {"/marks/rust", "#[deprecated(since = \"0.9\", note = \"renamed to `next`\")]", "next"},
    {"/marks/rust-reason", "#[deprecated = \"Renamed to `next` to avoid a clash.\"]", "next"},
    {"/marks/rust-link", "#[deprecated(note = \"use \\\n [`Self::next`] instead\")]", "next"},
    {"/marks/kotlin",
     "@Deprecated(message = \"no\", replaceWith = ReplaceWith(expression = \"next(a)\"))",
     "next(a)"},
    {"/marks/kotlin-code",
     "@Deprecated(message = \"use next\", replaceWith = ReplaceWith(expression = \"next(a) + 1\"))",
     "?"},
    {"/marks/warn", "warn(\"'old' is deprecated, \" \"use 'next' instead\", Old)", "next"},
    {"/marks/decorator", "@deprecated('The `old` method is deprecated; use `next`.')", "next"},
    {"/marks/sphinx", "@deprecated(\"Use :meth:`~Client.next` instead\")", "Client.next"},
    {"/marks/helper", "_deprecate(\"reader.old(a)\", \"reader.next(a)\", \"3.0\")", "next"},
    {"/marks/helper-label", "@deprecated(since=\"2\", alternative=\"next\")", "next"},
    {"/marks/helper-without", "_deprecate(\"old\", \"3.0\")", ""},
    {"/marks/helper-code", "_deprecate(\"a.old(n)\", \"a.pages[n]\")", "?"},
    {"/marks/helper-mapping", "@deprecate_kwarg(\"old\", \"next\", mapping={1: 2})", "?"},
    {"/marks/ruby", "deprecate :old, :next?, 2030, 1", "next?"},
    {"/marks/ruby-pair", "deprecate other: :wrong, old: :next", "next"},
    {"/marks/ruby-none", "deprecate :old, :none, 2030, 1", ""},
    {"/marks/yard", "# @deprecated Use {#next} instead", "next"},
    {"/marks/instead-of", "@deprecated Use `next` instead of `old`.", "next"},
    {"/marks/bare", "@deprecated", ""},
    {"/marks/choice", "@deprecated Use `next` or `other` instead.", "next|other"},
    {"/marks/twice", "@deprecated Use `next`. Prefer `other`.", "next|other"},
    {"/marks/condition", "@deprecated If it is JSON, use `next`.", "?"},
    {"/marks/purpose", "@deprecated For files, use `next`.", "?"},
    {"/marks/second-step", "@deprecated Set `flag` and use `next` instead.", "?"},
    {"/marks/with", "@deprecated Use `next` with `flag`.", "?"},
    {"/marks/example", "@deprecated Use {@link next} instead: `next(() => value)`.", "?"},
    {"/marks/caveat", "@deprecated Use `next`. It rounds differently.", "?"},
    {"/marks/negated", "@deprecated Do not use `next`.", "?"},
    {"/marks/not-renamed", "@deprecated It was not renamed to `next`.", "?"},
    {"/marks/other-subject", "warn(\"`flag` is deprecated, use `next`\")", "?"},
    {"/marks/other-object", "@deprecated Use `next` instead of `flag`.", "?"},
    {"/marks/prose", "@deprecated Use the builder instead.", "?"},
    {"/marks/value", "warn(\"Use `next=True` instead\")", "?"},
    {"/marks/shell", "@deprecated Use `next; rm -rf $HOME` instead.", "?"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_auto(UwAdvice) advice = uw_mark_read(c->mark, "old");
    g_autoptr(GString) got = g_string_new(advice.name ?: advice.advises ? "?" : "");
    if (advice.name != NULL && advice.arguments != NULL)
        g_string_append_printf(got, "(%s)", advice.arguments);
    if (advice.rival != NULL)
        g_string_append_printf(got, "|%s", advice.rival);
    g_assert_cmpstr(got->str, ==, c->successor);

    /* Marks are cut at a limit, so any start of one may arrive. */
    for (size_t length = 0; length < strlen(c->mark); length++) {
        g_autofree char *start = g_strndup(c->mark, length);
        g_auto(UwAdvice) part = uw_mark_read(start, "old");
        g_assert_true(part.name == NULL || strpbrk(part.name, " ;`(") == NULL);
    }
}

UW_TEST_MAIN(cases, check_case)
