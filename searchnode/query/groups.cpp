#include "searchnode/query/groups.h"

#include <utility>

namespace freshet::inline query {

Filter in_groups_of(const Grouping& grouping, std::span<const Hit> hits) {
  Filter valued{.kind = Filter::Kind::in, .field = grouping.field};
  Filter loners{.kind = Filter::Kind::in, .field = {FieldRef::kKey}};
  for (const Hit& hit : hits) {
    if (const auto* identity = std::get_if<std::string>(&hit.group); identity != nullptr && grouping.field.folded) {
      valued.values.emplace_back(*identity + '\0');  // a normalized form, with no spelling
    } else if (std::holds_alternative<std::monostate>(hit.group)) {
      loners.values.emplace_back(hit.position.key);
    } else {
      valued.values.push_back(hit.group);
    }
  }
  if (loners.values.empty()) {
    return valued;
  }
  Filter either{.kind = Filter::Kind::any};
  either.children.push_back(std::move(valued));
  either.children.push_back(grouping.nulls_apart ? std::move(loners)
                                                 : Filter{.kind = Filter::Kind::is_null, .field = grouping.field});
  return either;
}

}  // namespace freshet::inline query
