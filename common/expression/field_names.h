#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/expression/token_stream.h"
#include "common/schema/schema.h"

namespace freshet::expression {

/// What a name stands for: a field, a member of an attributes field, or the key. It points into its collection.
struct NamedField {
  const Collection* collection = nullptr;
  std::optional<FieldIndex> index = {};  ///< empty for the key
  std::optional<std::string> member = {};

  bool is_key() const { return !index; }
  /// Never for the key.
  const Field& field() const { return collection->fields[*index]; }
  /// Whether it is a whole field of that type.
  bool is(FieldType type) const { return index && !member && field().type == type; }
  /// `price`, `specifics.size` or `_id`.
  std::string name() const;
  /// Such as `the decimal field "price"`.
  std::string describe() const;

  bool operator==(const NamedField&) const = default;
};

/// The fields of a collection that a caller may name. The others are unknown, in hints too. The collection must outlive
/// it. Lookups throw `ExpressionError`.
class FieldNames {
 public:
  explicit FieldNames(const Collection& collection);
  FieldNames(const Collection& collection, const std::vector<std::string>& visible);

  const Collection& collection() const { return *collection_; }
  bool visible(FieldIndex field) const { return !hidden_[field]; }
  /// All that are visible, in the collection's order.
  std::vector<FieldIndex> all() const;
  /// What `*` stands for: all but the vectors.
  std::vector<FieldIndex> usual() const;

  /// A name as it stands, without quoting. What follows a dot is a member, unless a field has the whole name.
  NamedField find(std::string_view name) const;
  /// A name as SQL writes it: `price`, `PRICE`, `"Ends At"`, `specifics."Screen Size"`. Stops before `.*`.
  NamedField take(TokenStream& tokens) const;

 private:
  std::optional<FieldIndex> find_visible(std::string_view name) const;

  const Collection* collection_;
  std::bitset<kMaxFields> hidden_;
};

}  // namespace freshet::expression
