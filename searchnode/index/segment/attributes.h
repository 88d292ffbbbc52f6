#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace freshet::index {

/// Gets a member's name, and one of its values as PostgreSQL's `->>` prints it, or none to say that it is an array.
using MemberVisitor = std::function<void(std::string_view member, std::optional<std::string_view> value)>;

/// Visits the scalars in a JSON object and in its arrays. Nulls, and whatever is nested deeper, have no value.
void for_each_member(std::string_view json, const MemberVisitor& visit);

/// The finite number that a member's value spells, if it does.
std::optional<double> member_number(std::string_view value);

}  // namespace freshet::index
