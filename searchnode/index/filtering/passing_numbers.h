#pragma once

#include "searchnode/index/filtering/ranges.h"
#include "searchnode/index/segment/segment.h"
#include "searchnode/query/filter.h"

/// Every comparison (`in`, `range`, `under`), on any type, comes down to a set of the numbers that a segment stores.
namespace freshet::index {

/// The numbers, or ordinals in the dictionary, that stand for the values that pass.
Ranges passing_numbers(const Filter& test, const DocValues& values);
/// The entries of the member that pass.
Ranges passing_entries(const Filter& test, const ListDocValues& lists, ListDocValues::Member member);
/// The ordinals of the keys that pass.
Ranges passing_keys(const Filter& test, const StringTable& keys);

/// The numbers in a field's order that stand for one value. For a string that the segment lacks it is empty, and lies
/// where that would be.
NumberRange numbers_equal_to(const Scalar& value, const DocValues& values);

}  // namespace freshet::index
