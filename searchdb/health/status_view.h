#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/json/json_value.h"

namespace freshet::searchdb {

/// Reads what a member has announced, which may be of another release: whatever is absent or of another kind reads as
/// empty. The value must outlive it.
class StatusView {
 public:
  StatusView() = default;
  explicit StatusView(const JsonValue& value) : value_(&value) {}

  StatusView operator[](std::string_view key) const;
  std::vector<StatusView> list(std::string_view key) const;
  /// A string, or a number as it was written.
  std::string text(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;
  std::int64_t count(std::string_view key) const { return static_cast<std::int64_t>(number(key).value_or(0)); }
  bool flag(std::string_view key) const { return text(key) == "true"; }

 private:
  const JsonValue* value_ = nullptr;
};

/// Null if it cannot be read.
JsonValue parse_status(std::string_view json);

}  // namespace freshet::searchdb
