#pragma once

#include <optional>
#include <string>
#include <vector>

namespace freshet::parse {

/// What a key or a token may see. To a request, all else does not exist: not in hits, counts, spellings or error
/// messages. The default sees everything.
struct Scope {
  std::optional<std::vector<std::string>> collections;
  /// The key's own. All must hold. They may name fields that `fields` hides.
  std::vector<std::string> filters;
  std::optional<std::vector<std::string>> fields;
  /// Must hold too. Whoever has the key can sign a token, so this may name only visible fields.
  std::string token_filter;

  bool operator==(const Scope&) const = default;
};

}  // namespace freshet::parse
