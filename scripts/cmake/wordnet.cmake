# English plurals are taken from WordNet when the programs are built, so that the default language needs no dictionary
# when they run. Gives "searchnode/analysis/exceptions.txt.h" and "searchnode/analysis/singulars.txt.h".
find_path(WORDNET noun.exc PATHS /usr/share/wordnet DOC "WordNet's database; in Debian, wordnet-base" REQUIRED)

function(freshet_embed_lines name lines)
  list(JOIN lines "\n" text)
  file(CONFIGURE OUTPUT ${GENERATED_DIR}/searchnode/analysis/${name}.txt.h
       CONTENT "#pragma once\n#include <string_view>
namespace freshet::embedded {\ninline constexpr std::string_view ${name}_txt = R\"(${text})\";\n}\n")
endfunction()

file(STRINGS ${WORDNET}/noun.exc lines REGEX "^[a-z ]+$")
freshet_embed_lines(exceptions "${lines}")

# Nouns in -man, short ones whose last s is no plural, and those in -u or without a vowel, in the order of their bytes.
set(consonant "[b-df-hj-np-tv-xz]")
file(STRINGS ${WORDNET}/index.noun lines
     REGEX "^([a-z]*man|[a-z][a-z]?[a-z]?[a-z]?[a-z]?([aiou]|en)s|[a-z][a-z][a-z]+u|${consonant}${consonant}+) ")
list(TRANSFORM lines REPLACE " .*" "")
list(SORT lines)
freshet_embed_lines(singulars "${lines}")
