#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/json/json_value.h"
#include "searchnode/query/query_error.h"

namespace freshet::parse {

/// Where a request's parameters are. They may be in both places.
struct RequestText {
  std::string_view query_string;  ///< after the `?`, still percent-encoded
  std::string_view body;          ///< a JSON object, or empty
};

/// A request's named values, read alike from a query string and from JSON. A JSON null counts as absent. Views are
/// valid until the next `add`. Every method may throw `QueryError`.
class Parameters {
 public:
  explicit Parameters(RequestText request);
  /// `label` names the value in the message if it is no object.
  Parameters(std::string_view label, JsonValue object);

  void add_query_string(std::string_view query_string);
  /// Refuses every name that is in none of the lists.
  void allow_only(std::initializer_list<std::span<const std::string_view>> lists) const;
  const std::vector<JsonValue>& all() const { return members_; }

  // These refuse a name that is given twice.

  const JsonValue* find(std::string_view name) const;
  /// A string, or a number or boolean as it was written.
  std::optional<std::string_view> text(std::string_view name) const;

  // These also take an empty value, as a form sends it, for an absent one.

  std::optional<std::string_view> filled(std::string_view name) const;
  std::optional<bool> flag(std::string_view name) const;
  std::optional<std::uint64_t> count(std::string_view name, std::uint64_t most, std::string_view remedy = {}) const;
  /// The position of the value among `words`, of which the first is the default.
  std::size_t choice(std::string_view name, std::initializer_list<std::string_view> words) const;

  // These take a name that is repeated, or an array.

  std::vector<std::string_view> texts(std::string_view name) const;
  std::optional<std::string> comma_list(std::string_view name) const;

 private:
  std::vector<JsonValue> members_;
};

/// Throws `QueryError`, which names `label`.
JsonValue read_json(std::string_view label, std::string_view text);

}  // namespace freshet::parse
