#include "common/schema/type_names.h"

#include <algorithm>
#include <cctype>

namespace freshet {

std::vector<std::string> document_type_names(std::span<const Collection> collections) {
  std::vector<std::string> names;
  for (const Collection& collection : collections) {
    std::string name;
    bool starts_word = true;
    for (const unsigned char c : collection.name) {
      if (name.empty() && std::isdigit(c) != 0) name = "_";
      if (std::isalnum(c) != 0) name += static_cast<char>(starts_word ? std::toupper(c) : c);
      starts_word = std::isalnum(c) == 0;
    }
    name += "Doc";
    while (std::ranges::count(names, name) > 0) name += '_';
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace freshet
