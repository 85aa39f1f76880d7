/* A class file only says that something is deprecated. Its source says what to use instead. */
#pragma once

#include "ecosystems/maven/jvm/classfile.h"
#include "ecosystems/maven/jvm/jars.h"

/* Gives each deprecated declaration of the class with the binary name `name` the words and the line
 * of its `@deprecated` tag, where the jars have the source file `path`. */
void uw_javadoc_read(const UwJars *jars, const char *name, const char *path, UwClassFile *file,
                     GStringChunk *strings);
