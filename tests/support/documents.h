/* What the tests of parsers share. */
#pragma once

#include "core/syntax/node.h"

typedef UwDocument *(*UwTestParser)(GBytes *text, GError **error);

/* A tree as `{key:[1,<string>,null]}`. The caller owns it. */
char *uw_test_show_node(const UwNode *node);
/* Asserts that `text` gives the tree `expected`, or an error whose message starts so. */
void uw_test_parse(UwTestParser parse, const char *text, const char *expected);
/* `text` with a few of `bytes` put in, some of its own taken out, and now and then its end cut off.
 * No NUL follows the result, so that the sanitizer sees a reader run past it. */
GBytes *uw_test_damage(GRand *random, const char *text, const char *bytes);
/* Asserts that a damaged `text` gives spans inside it, or else an error that names a line. */
void uw_test_parse_damaged(UwTestParser parse, GRand *random, const char *text, const char *bytes);
/* Up to `most` of the NULL-terminated `pieces`, joined at random. The caller owns it. */
char *uw_test_compose(GRand *random, const char *const *pieces, int most);
