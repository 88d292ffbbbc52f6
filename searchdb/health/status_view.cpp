#include "searchdb/health/status_view.h"

#include <charconv>

#include "common/runtime/error.h"

namespace freshet::searchdb {

StatusView StatusView::operator[](std::string_view key) const {
  const JsonValue* member = value_ != nullptr && value_->is_object() ? value_->find(key) : nullptr;
  return member != nullptr ? StatusView(*member) : StatusView();
}

std::vector<StatusView> StatusView::list(std::string_view key) const {
  const JsonValue* member = (*this)[key].value_;
  if (member == nullptr || !member->is_array()) return {};
  return {member->items.begin(), member->items.end()};
}

std::string StatusView::text(std::string_view key) const {
  const JsonValue* member = (*this)[key].value_;
  return member == nullptr || member->is_null() ? "" : member->text;
}

std::optional<double> StatusView::number(std::string_view key) const {
  const std::string digits = text(key);
  double value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) return std::nullopt;
  return value;
}

JsonValue parse_status(std::string_view json) {
  try {
    return parse_json(json);
  } catch (const FormatError&) {
    return {};
  }
}

}  // namespace freshet::searchdb
