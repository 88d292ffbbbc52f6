#include "searchnode/execute/field_reader.h"

#include <algorithm>

#include "common/schema/keyword.h"
#include "searchnode/index/segment/attributes.h"

namespace freshet::execute {

FieldReader::FieldReader(const Segment& segment, const FieldRef& field)
    : is_member_(field.member.has_value()), folded_(field.folded) {
  if (field.field == FieldRef::kKey) {
    keys_ = &segment.keys();
    return;
  }
  values_ = segment.values(field.field);
  lists_ = segment.lists(field.field);
  if (lists_ != nullptr) {
    member_ =
        is_member_ ? lists_->member(*field.member) : index::ListDocValues::Member{.end = lists_->entries().size()};
  }
}

bool FieldReader::holds_integers() const {
  return values_ != nullptr && !values_->has_dictionary() && values_->type() != FieldType::floating;
}

ScalarView FieldReader::scalar_of(std::int64_t number) const {
  if (values_->has_dictionary()) {
    return folded_ ? identity_of(values_->dictionary()[number]) : values_->dictionary()[number];
  }
  // Adding 0 turns -0 into 0: SQL holds them equal.
  return values_->type() == FieldType::floating ? ScalarView(index::unordered(number) + 0.0) : ScalarView(number);
}

std::span<const Ordinal> FieldReader::entries(DocId doc) const {
  const std::span<const Ordinal> all = (*lists_)[doc];
  if (!is_member_) {
    return all;
  }
  return {std::ranges::lower_bound(all, member_.first_value), std::ranges::lower_bound(all, member_.end)};
}

ScalarView FieldReader::value(DocId doc) const {
  if (values_ != nullptr) {
    const index::Number number = values_->numbers()[doc];
    return number ? scalar_of(*number) : ScalarView();
  }
  if (keys_ != nullptr) {
    return (*keys_)[doc];
  }
  for (const Ordinal entry : lists_ != nullptr ? entries(doc) : std::span<const Ordinal>()) {
    if (const ScalarView text = text_of(entry); !is_null(text)) {
      return text;
    }
  }
  return {};
}

ScalarView FieldReader::text_of(Ordinal entry) const {
  const std::optional<std::string_view> text = lists_->parts(entry).second;
  return text ? ScalarView(folded_ ? identity_of(*text) : *text) : ScalarView();
}

ScalarView FieldReader::typed_value(Ordinal entry) const {
  const ScalarView text = text_of(entry);
  const std::optional<double> number =
      is_member_ && !is_null(text) ? index::member_number(std::get<std::string_view>(text)) : std::nullopt;
  return number ? ScalarView(*number + 0.0) : text;
}

ScalarView FieldReader::sort_value(DocId doc, bool descending) const {
  if (lists_ == nullptr) {
    return value(doc);
  }
  ScalarView first;
  for (const Ordinal entry : entries(doc)) {
    const ScalarView next = typed_value(entry);
    if (is_null(first) || (!is_null(next) && (compare_views(next, first) > 0) == descending)) {
      first = next;
    }
  }
  return first;
}

}  // namespace freshet::execute
