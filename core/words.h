/* The names that a release's code spells, for a language in which types leave much unsaid. A reader
 * gives them as the module UW_MODULE_WORDS, and impact/words.h compares them. */
#pragma once

/* It has a value for each name that stands after a dot, in quotes, or in a declaration. Where the
 * name is declared, `spelling` is equal for equal declarations. Bit N of `line` says that a method
 * of that name is called with N arguments. */
#define UW_MODULE_WORDS ":words"

/* A member of a function or a class: a literal that is equal where its decorators or its metaclass
 * do the same to its calls. There is none if they leave them as they are. */
#define UW_WRAPPING "_:wrapping"
