#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/parse/language/literal.h"
#include "searchnode/rewrite/text_request.h"

/// The lists of a request that name fields to search or to show. Each has commas between its items, takes `*` for all,
/// and gives no field twice. The parsers throw `ExpressionError`.
namespace freshet::parse {

inline constexpr std::size_t kDefaultSnippetWords = 20;
inline constexpr std::size_t kMaxSnippetWords = 1000;

struct FieldSelection {
  std::vector<FieldIndex> fields = {};
  /// Of the attributes fields that are not shown whole.
  std::map<FieldIndex, std::vector<std::string>> members = {};
};

struct Snippet {
  std::size_t place = 0;  ///< among the fields that are read
  std::size_t words = 0;
};

/// Reads `title,specifics.size`.
FieldSelection parse_selection(std::string_view text, const FieldNames& names);
std::vector<FieldIndex> parse_text_fields(std::string_view label, std::string_view text, const FieldNames& names);
/// Reads `title^5,description` into the fields and the weights of `request`.
void parse_search_fields(std::string_view text, const FieldNames& names, rewrite::TextRequest& request);
/// Reads `title,description:20`, and adds those fields to `read`.
std::vector<Snippet> parse_snippets(std::string_view text, const FieldNames& names, std::vector<FieldIndex>& read);

/// The position of `field` in `fields`, to which it is added if need be.
std::size_t place_among(std::vector<FieldIndex>& fields, FieldIndex field);

}  // namespace freshet::parse
