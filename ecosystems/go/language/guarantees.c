/* What a declaration promises that its shape does not show. */
#include "core/guarantee.h"
#include "ecosystems/go/language/reader.h"

#include <string.h>

#define STEP_LIMIT 500 /* of the types that one is made of */

/* What is not the module's is taken to be comparable in both releases. */
static bool is_comparable(UwGoPlace at, TSNode type, unsigned *steps)
{
    if (++*steps > STEP_LIMIT)
        return true;
    if (uw_syntax_is_any(type, UW_STRV("slice_type", "map_type", "function_type")))
        return false;
    if (uw_syntax_is(type, "array_type"))
        return is_comparable(at, uw_syntax_field(type, "element"), steps);
    if (uw_syntax_is(type, "generic_type"))
        return is_comparable(at, uw_syntax_field(type, "type"), steps);
    UW_SYNTAX_EACH (field,
                    uw_syntax_is(type, "struct_type") ? uw_syntax_child(type, 0) : (TSNode){0})
        if (!uw_syntax_has(field, "*") && !is_comparable(at, uw_syntax_field(field, "type"), steps))
            return false;
    if (!uw_syntax_is_any(type, UW_STRV("type_identifier", "qualified_type")))
        return true;
    const UwGoDeclaration *named =
        uw_go_refer(at, uw_syntax_field(type, "package"), uw_go_type_name(type)).declaration;
    return named == NULL || is_comparable((UwGoPlace){at.reader, named->file},
                                          uw_syntax_field(named->node, "type"), steps);
}

void uw_go_promise_type(UwGoPlace at, const UwGoDeclaration *type)
{
    unsigned steps = 0;
    if (is_comparable(at, uw_syntax_field(type->node, "type"), &steps))
        uw_draft_guarantee(
            at.reader->draft, type->type.shape,
            (UwGuarantee){UW_GO_COMPARABLE, "its values can be compared", .is_on_demand = true});
}

void uw_go_promise_method(UwGoPlace at, UwShapeId type, const UwGoDeclaration *method)
{
    TSNode receiver = uw_syntax_child(uw_syntax_field(method->node, "receiver"), 0);
    if (!uw_syntax_is(uw_syntax_field(receiver, "type"), "pointer_type"))
        uw_draft_guarantee(
            at.reader->draft, type,
            (UwGuarantee){method->name,
                          uw_go_keep(at.reader, "`%s` needs no pointer to it", method->name),
                          method->name});
}

void uw_go_promise_constant(UwGoPlace at, UwShapeId package, const UwGoDeclaration *value)
{
    if (uw_syntax_is(value->node, "const_spec"))
        uw_draft_guarantee(at.reader->draft, package,
                           (UwGuarantee){value->name,
                                         uw_go_keep(at.reader, "`%s` is a constant", value->name),
                                         value->name, .is_on_demand = true});
}

static void spell_types(UwGoPlace at, TSNode list, GString *text)
{
    g_autoptr(GArray) parameters = uw_go_parameters(list);
    for (unsigned i = 0; i < parameters->len; i++) {
        const UwGoParameter *parameter = &g_array_index(parameters, UwGoParameter, i);
        g_string_append_printf(text, "%s%s%s", i > 0 ? ", " : "",
                               parameter->is_variadic ? "..." : "",
                               uw_go_word(at, parameter->type));
    }
}

static const char *keep_spelling(UwGoPlace at, GString *text)
{
    g_string_replace(text, "interface{}", "any", 0);
    return g_string_chunk_insert_const(at.reader->strings, text->str);
}

/* A struct's fields are spelt one by one. */
static const char *written_type(UwGoPlace at, TSNode node)
{
    g_autoptr(GString) text = g_string_new("");
    TSNode type = uw_syntax_field(node, "type");
    if (!ts_node_is_null(uw_syntax_field(node, "parameters"))) {
        spell_types(at, uw_syntax_field(node, "parameters"), g_string_append(text, "func("));
        spell_types(at, uw_syntax_field(node, "result"), g_string_append(text, ") "));
    } else if (!uw_syntax_is(type, "struct_type")) {
        g_string_append(text, uw_go_word(at, type));
    }
    return keep_spelling(at, g_string_truncate(text, strlen(g_strchomp(text->str))));
}

static void note_variant(UwGoPlace at, const char *usual, const UwGoFile *file, TSNode node,
                         GPtrArray *others)
{
    const char *type = written_type((UwGoPlace){at.reader, file}, node);
    if (type != usual && *type != '\0')
        uw_strings_add_once(others, type);
}

static const char *spell_variants(UwGoPlace at, const char *start, GPtrArray *others)
{
    uw_strings_sort(others);
    g_autofree char *list = uw_strings_join(others, " or ");
    return uw_go_keep(at.reader, "%s%s%s", start, others->len > 0 ? ", on other platforms " : "",
                      list);
}

/* A constraint may name the type parameters, whose names do not matter. */
static const char *spell_constraints(UwGoPlace at, TSNode list)
{
    g_autoptr(GArray) parameters = uw_go_parameters(list);
    if (parameters->len == 0)
        return "not generic";
    g_autoptr(GString) written = g_string_new("");
    g_autoptr(GString) text = g_string_new("generic in [");
    spell_types(at, list, written);
    for (const char *word = written->str; *word != '\0';) {
        size_t length = MAX(strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"), 1);
        const char *name = uw_go_keep(at.reader, "%.*s", (int)length, word);
        for (unsigned i = 0; i < parameters->len; i++)
            if (name == uw_go_word(at, g_array_index(parameters, UwGoParameter, i).name))
                name = uw_go_keep(at.reader, "#%u", i + 1);
        g_string_append(text, name);
        word += length;
    }
    return keep_spelling(at, g_string_append_c(text, ']'));
}

const char *uw_go_spell_declaration(UwGoPlace at, const UwGoDeclaration *declaration)
{
    at.file = declaration->file;
    g_autoptr(GPtrArray) others = uw_strings_new();
    const char *usual = declaration->variants != NULL ? written_type(at, declaration->node) : NULL;
    for (const GSList *each = declaration->variants; each != NULL; each = each->next) {
        const UwGoDeclaration *variant = each->data;
        note_variant(at, usual, variant->file, variant->node, others);
    }
    if (uw_syntax_is_any(declaration->node, UW_STRV("var_spec", "const_spec")))
        return declaration->variants != NULL ? spell_variants(at, "one type", others) : NULL;
    return spell_variants(
        at, spell_constraints(at, uw_syntax_field(declaration->node, "type_parameters")), others);
}

const char *uw_go_spell_field(UwGoPlace at, TSNode field, const char *name)
{
    g_autoptr(GPtrArray) others = uw_strings_new();
    for (const GSList *each = at.variants; each != NULL; each = each->next) {
        const UwGoDeclaration *variant = each->data;
        UW_SYNTAX_EACH (other, uw_syntax_child(uw_syntax_field(variant->node, "type"), 0)) {
            g_autoptr(GArray) names = uw_go_names(other);
            for (unsigned i = 0; i < names->len; i++)
                if (uw_syntax_equals(variant->file->outline->syntax,
                                     g_array_index(names, TSNode, i), name))
                    note_variant(at, written_type(at, field), variant->file, other, others);
        }
    }
    return at.variants != NULL ? spell_variants(at, "one type", others) : NULL;
}
