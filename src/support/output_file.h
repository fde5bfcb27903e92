/* Writing a file so that it replaces the old one only once it is whole. */
#ifndef WEFT_SUPPORT_OUTPUT_FILE_H
#define WEFT_SUPPORT_OUTPUT_FILE_H

#include <weft/status.h>

#include <stdio.h>

/* Writes a file's contents. Write errors need no checking: the stream remembers them. */
typedef weft_status weft_file_writer(FILE *stream, const void *contents);

/* Runs `writer` on a temporary file beside `path` and renames it over `path` on success. A link is
 * followed, permissions are kept, and a pipe or device is written in place. */
weft_status weft_replace_file(const char *path, weft_file_writer *writer, const void *contents);

/* Writes UTF-8 text so that none of it is taken for markup. */
void weft_write_xml_text(FILE *stream, const char *text);

#endif
