#include "core/site.h"

static void free_site(void *data)
{
    UwSite *site = data;
    g_free(site->file);
    g_free(site->symbol);
    g_free(site->message);
    g_free(site->rule);
    g_free(site->replacement);
    g_free(site->home);
    g_free(site->declined);
    g_free(site->decision);
    uw_quote_clear(&site->quote);
    g_free(site);
}

GPtrArray *uw_sites_new(void)
{
    return g_ptr_array_new_with_free_func(free_site);
}

UwSite *uw_sites_add(GPtrArray *sites, const char *file)
{
    UwSite *site = g_new(UwSite, 1);
    *site = (UwSite){.file = g_strdup(file)};
    g_ptr_array_add(sites, site);
    return site;
}

static void free_edit(void *data)
{
    UwEdit *edit = data;
    g_free(edit->file);
    g_free(edit->rule);
    g_free(edit->summary);
    g_free(edit->decision);
    uw_quote_clear(&edit->quote);
    g_free(edit);
}

GPtrArray *uw_edits_new(void)
{
    return g_ptr_array_new_with_free_func(free_edit);
}

UwEdit *uw_edits_add(GPtrArray *edits, const char *file, unsigned line, UwEditor by)
{
    UwEdit *edit = g_new(UwEdit, 1);
    *edit = (UwEdit){.file = g_strdup(file), .line = line, .by = by};
    g_ptr_array_add(edits, edit);
    return edit;
}

UwQuote uw_quote_copy(const UwQuote *quote)
{
    return (UwQuote){g_strdup(quote->text), g_strdup(quote->source), g_strdup(quote->link)};
}

void uw_quote_clear(UwQuote *quote)
{
    g_clear_pointer(&quote->text, g_free);
    g_clear_pointer(&quote->source, g_free);
    g_clear_pointer(&quote->link, g_free);
}

const char *uw_severity_name(UwSeverity severity)
{
    static const char *const names[] = {"breaking", "deprecated", "behavior"};
    return names[severity];
}

const char *uw_resolution_name(UwResolution resolution)
{
    static const char *const names[] = {"compiler", "type", "import", "name"};
    return names[resolution];
}

const char *uw_editor_name(UwEditor editor)
{
    return editor == UW_BY_MANAGER ? "manager" : "rule";
}
