#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "searchnode/parse/scoped_collection.h"
#include "searchnode/parse/search_spec.h"

/// What a collection's rules do to a search, in whichever protocol it came. Both may throw `QueryError`.
namespace freshet::parse {

inline constexpr std::size_t kMaxRuleContexts = 32;

/// Finds the rules that fire for the spec's text, and adds what they hide and filter.
void fire_rules(const ScopedCollection& scoped, std::span<const std::string_view> contexts, SearchSpec& spec);

/// Adds their boosts and pins, once the spec has its own order and boost. `boost_time` is what `now()` stands for, and
/// is set if it is needed and empty.
void rank_by_rules(const ScopedCollection& scoped, std::optional<WallTime>& boost_time, SearchSpec& spec);

}  // namespace freshet::parse
