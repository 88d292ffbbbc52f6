#pragma once

#include <span>

#include "common/json/json_writer.h"
#include "searchnode/parse/search_spec.h"

/// What the rules that fired have to say to the page. Each writes members of an object, and none if they say nothing.
namespace freshet::api {

/// `redirect` and `data`. The first rule that has one gives it, but objects are joined, member by member.
void write_rule_output(JsonWriter& json, std::span<const parse::FiredRule> rules);
/// InstantSearch's `renderingContent` and `userData`.
void write_rendering(JsonWriter& json, std::span<const parse::FiredRule> rules);

}  // namespace freshet::api
