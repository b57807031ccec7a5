/* Finds the headers that a text may need, so that they can go to the server with it. */
#ifndef PLW_CUDA_INCLUSIONS_H
#define PLW_CUDA_INCLUSIONS_H

#include <stdbool.h>
#include <string.h>

/* Gives what follows a word and the blanks before it, or NULL if the text does not begin so. */
static inline const char *plw_text_after(const char *text, const char *word)
{
    text = text ? text + strspn(text, " \t\xef\xbb\xbf") : "";
    return strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

static inline bool plw_read_header_name(const char *text, const char **name, size_t *name_size)
{
    *name = plw_text_after(text, "\"") ? plw_text_after(text, "\"") : plw_text_after(text, "<");
    *name_size = *name ? strcspn(*name, "\">\n") : 0;
    return *name && strspn(*name + *name_size, "\">") > 0;
}

/* For `#include MACRO`. The suffix must be a header's, so that no file of data is sent. */
static inline bool plw_read_defined_header(const char *definition, const char **name,
                                           size_t *name_size)
{
    static const char *const suffixes[] = {".h", ".hpp", ".hxx", ".cuh", ".inl"};
    const char *macro = plw_text_after(definition, "");
    if (!plw_read_header_name(macro + strcspn(macro, " \t\n"), name, name_size))
        return false;
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        size_t size = strlen(suffixes[i]);
        if (*name_size > size && memcmp(*name + *name_size - size, suffixes[i], size) == 0)
            return true;
    }
    return false;
}

/* Finds the next #include, __has_include or #define of a header. `name` is what lies between its
 * quotes or angles. */
static inline bool plw_next_inclusion(const char **text, const char **name, size_t *name_size)
{
    static const char query[] = "__has_include";
    while (**text) {
        const char *line = *text;
        size_t size = strcspn(line, "\n");
        const char *asked = (const char *)memmem(line, size, query, strlen(query));
        *text = asked ? asked + strlen(query) : line + size + (line[size] == '\n');
        const char *directive = plw_text_after(line, "#");
        if (plw_read_header_name(plw_text_after(directive, "include"), name, name_size) ||
            plw_read_defined_header(plw_text_after(directive, "define"), name, name_size) ||
            (asked && plw_read_header_name(plw_text_after(*text, "("), name, name_size)))
            return true;
    }
    return false;
}

#endif
