#include "searchnode/index/segment/field_terms.h"

#include "common/schema/keyword.h"
#include "searchnode/analysis/html.h"
#include "searchnode/index/segment/attributes.h"

namespace freshet::index {

void for_each_searched_text(const Field& field, const Value& value,
                            const std::function<void(std::string_view)>& visit) {
  if (const auto* elements = std::get_if<std::vector<std::string>>(&value)) {
    for (const std::string& element : *elements) visit(spelling_of(element));
  }
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) {
    return;
  }
  if (field.type == FieldType::attributes) {
    for_each_member(*text, [&](std::string_view, std::optional<std::string_view> member_value) {
      if (member_value && member_value != "true" && member_value != "false") {
        visit(*member_value);
      }
    });
  } else if (field.html) {
    visit(analysis::visible_text(*text));
  } else {
    visit(field.is_normalized() ? spelling_of(*text) : std::string_view(*text));
  }
}

}  // namespace freshet::index
