# Writes OUT/FILE.h, which holds the text of ROOT/FILE as a string_view named after FILE.
file(READ ${ROOT}/${FILE} text)
file(SIZE ${ROOT}/${FILE} size)
string(MAKE_C_IDENTIFIER ${FILE} name)
file(WRITE ${OUT}/${FILE}.h "#pragma once\n#include <string_view>\nnamespace freshet::embedded {\n"
     "inline constexpr std::string_view ${name}{R\"EMBEDDED(${text})EMBEDDED\", ${size}};\n}\n")
