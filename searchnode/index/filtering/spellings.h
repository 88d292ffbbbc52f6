#pragma once

#include "searchnode/index/filtering/ranges.h"
#include "searchnode/index/segment/segment.h"
#include "searchnode/query/filter.h"

/// Tests of equality that several stored strings pass for one value: on a folded field, or without regard to case.
namespace freshet::index {

inline bool takes_any_spelling(const Filter& test) {
  return test.ignores_case() || (test.kind == Filter::Kind::in && test.field.folded);
}

/// The ordinals that pass.
Ranges passing_spellings(const Filter& test, const Dictionary& dictionary);
Ranges passing_spellings(const Filter& test, const ListDocValues& lists, ListDocValues::Member member);

}  // namespace freshet::index
