/* HTML as blocks, through libxml2's forgiving parser. Code gets backticks, as in Markdown. */
#include "notice/notes/blocks.h"

#include <libxml/HTMLparser.h>
#include <string.h>

typedef struct {
    GArray *blocks;
    htmlParserCtxtPtr parser;
    unsigned first_line;
    GString *text;
    UwBlock block; /* the one that `text` is gathered for */
    unsigned lists, hidden, code;
    bool has_rows; /* the open table does */
} Page;

static bool is_one_of(const xmlChar *tag, const char *const *tags)
{
    return g_strv_contains(tags, (const char *)tag);
}

static bool is_hidden(const xmlChar *tag)
{
    return is_one_of(tag, UW_STRV("script", "style", "head", "nav", "del", "s", "strike"));
}

static bool is_code(const xmlChar *tag)
{
    return is_one_of(tag, UW_STRV("code", "tt", "kbd", "samp"));
}

static unsigned heading_level(const xmlChar *tag)
{
    return tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6' && tag[2] == '\0' ? tag[1] - '0' : 0;
}

static bool is_row(const Page *page)
{
    return page->block.kind == UW_BLOCK_HEADER || page->block.kind == UW_BLOCK_ROW;
}

static bool ends_block(const Page *page, const xmlChar *tag)
{
    return is_one_of(tag, UW_STRV("tr", "table")) ||
           (!is_row(page) && (heading_level(tag) > 0 ||
                              is_one_of(tag, UW_STRV("p", "li", "ul", "ol", "pre", "div", "dt",
                                                     "dd", "section", "blockquote", "summary"))));
}

static void flush(Page *page)
{
    bool is_pending = page->block.starts_item && page->text->len == 0;
    page->block.text = g_utf8_make_valid(page->text->str, -1);
    uw_blocks_add(page->blocks, page->block);
    g_string_truncate(page->text, 0);
    page->block = (UwBlock){UW_BLOCK_TEXT, page->lists, is_pending};
}

static void on_text(void *data, const xmlChar *text, int length)
{
    Page *page = data;
    const char *start = (const char *)text, *end = start + length;
    while (page->text->len == 0 && start < end && g_ascii_isspace(*start))
        start++;
    if (page->hidden > 0 || start == end)
        return;
    if (page->text->len == 0) {
        /* The parser is at the text's end. */
        page->block.line = page->first_line + (unsigned)MAX(page->parser->input->line, 1) - 1;
        for (const char *c = start; c < end; c++)
            page->block.line -= *c == '\n' && page->block.line > page->first_line;
    }
    g_string_append_len(page->text, start, end - start);
}

static void mark(Page *page, const char *text)
{
    if (page->block.kind != UW_BLOCK_CODE)
        on_text(page, (const xmlChar *)text, (int)strlen(text));
}

static void on_start(void *data, const xmlChar *tag, G_GNUC_UNUSED const xmlChar **attributes)
{
    Page *page = data;
    page->hidden += is_hidden(tag);
    page->lists += is_one_of(tag, UW_STRV("ul", "ol"));
    page->has_rows &= !is_one_of(tag, UW_STRV("table"));
    if ((is_code(tag) && page->code++ == 0) || is_one_of(tag, UW_STRV("td", "th", "br")))
        mark(page, is_code(tag) ? "`" : tag[0] == 'b' ? " " : " | ");
    if (!ends_block(page, tag))
        return;
    flush(page);
    page->block.starts_item |= is_one_of(tag, UW_STRV("li"));
    if (heading_level(tag) > 0)
        page->block = (UwBlock){UW_BLOCK_HEADING, heading_level(tag)};
    else if (is_one_of(tag, UW_STRV("pre")))
        page->block.kind = UW_BLOCK_CODE;
    else if (is_one_of(tag, UW_STRV("tr")))
        page->block.kind = page->has_rows ? UW_BLOCK_ROW : UW_BLOCK_HEADER;
    page->has_rows |= is_row(page);
}

static void on_end(void *data, const xmlChar *tag)
{
    Page *page = data;
    if (is_code(tag) && page->code > 0 && --page->code == 0)
        mark(page, "`");
    page->hidden -= page->hidden > 0 && is_hidden(tag);
    page->lists -= page->lists > 0 && is_one_of(tag, UW_STRV("ul", "ol"));
    if (ends_block(page, tag))
        flush(page);
}

void uw_blocks_add_html(GArray *blocks, const char *text, unsigned first_line)
{
    g_autoptr(GString) gathered = g_string_new(NULL);
    xmlInitParser();
    Page page = {blocks, htmlNewParserCtxt(), first_line, gathered, {UW_BLOCK_TEXT}};
    if (page.parser == NULL)
        return;
    *page.parser->sax = (htmlSAXHandler){.startElement = on_start,
                                         .endElement = on_end,
                                         .characters = on_text,
                                         .ignorableWhitespace = on_text};
    page.parser->userData = &page;
    xmlFreeDoc(htmlCtxtReadMemory(page.parser, text, (int)strlen(text), NULL, "UTF-8",
                                  HTML_PARSE_RECOVER | HTML_PARSE_NONET | HTML_PARSE_NOERROR |
                                      HTML_PARSE_NOWARNING | HTML_PARSE_IGNORE_ENC));
    flush(&page);
    htmlFreeParserCtxt(page.parser);
}
