#include "searchnode/execute/collect/group_ids.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "common/schema/keyword.h"

namespace freshet::execute {

struct GroupIds::Ids {
  boost::unordered_flat_map<std::int64_t, std::uint32_t> by_code;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> of_nulls;  ///< by address if they stand apart
};

GroupIds::GroupIds(const index::CollectionState& state, const Grouping& grouping)
    : state_(state), grouping_(grouping), ids_(std::make_unique<Ids>()) {
  const auto largest = std::ranges::max_element(state.segments, {}, [](const auto& one) { return one->size(); });
  if (largest != state.segments.end() && !grouping.field.folded) {
    home_ = &values_in(largest - state.segments.begin());
  }
}

GroupIds::~GroupIds() = default;

const index::DocValues& GroupIds::values_in(std::uint32_t segment) const {
  return *state_.segments[segment]->values(grouping_.field.field);
}

void GroupIds::expect(std::uint32_t segment, std::size_t expected) {
  const std::uint64_t affordable = 256 + 8 * expected;
  if (size() == 0 && home_ != nullptr && !grouping_.list) {
    allow_direct(affordable);
  }
  const index::DocValues& values = values_in(segment);
  const bool worth_it = values.has_dictionary() && &values != home_ && values.dictionary().size() <= affordable;
  cached_ = worth_it ? &values : nullptr;
  by_ordinal_.assign(worth_it ? values.dictionary().size() : 0, index::kNoOrdinal);
}

void GroupIds::allow_direct(std::uint64_t affordable) {
  if (home_->has_dictionary()) {
    direct_ = home_->dictionary().size() <= affordable ? home_->dictionary().size() : 0;
    return;
  }
  std::int64_t least = index::kGreatest;
  std::int64_t greatest = index::kLeast;
  for (std::uint32_t segment = 0; segment < state_.segments.size(); ++segment) {
    least = std::min(least, values_in(segment).numbers().least());
    greatest = std::max(greatest, values_in(segment).numbers().greatest());
  }
  const std::uint64_t spread = static_cast<std::uint64_t>(greatest) - static_cast<std::uint64_t>(least);
  if (least <= greatest && spread < affordable && home_->type() != FieldType::floating) {
    least_code_ = least;
    direct_ = spread + 1;
  }
}

void GroupIds::identify(std::uint32_t segment, Docs docs, std::uint32_t* ids) {
  const index::DocValues& values = values_in(segment);
  const std::int64_t null = values.numbers().null();
  const bool direct = direct_ != 0 && (&values == home_ || !values.has_dictionary());
  if (direct && !values.numbers().may_be_null()) {
    values.numbers().with_reader([&, least = least_code_](auto read) {
      std::ranges::transform(docs, ids, [=](DocId doc) { return static_cast<std::uint32_t>(read(doc) - least); });
    });
    return;
  }
  PerDoc<std::int64_t> numbers;
  values.numbers().with_reader([&](auto read) { std::ranges::transform(docs, numbers.begin(), read); });
  for (std::size_t i = 0; i < docs.size(); ++i) {
    if (numbers[i] == null) {
      ids[i] = id_of_null({segment, docs[i]});
    } else if (direct) {
      ids[i] = numbers[i] - least_code_;
    } else {  // A product's variants mostly stand side by side.
      ids[i] = i > 0 && numbers[i] == numbers[i - 1] ? ids[i - 1] : id_of_number({segment, docs[i]}, numbers[i]);
    }
  }
}

std::uint32_t GroupIds::id_of(DocAddress address) {
  const index::Number number = values_in(address.segment).numbers()[address.doc];
  return number ? id_of_number(address, *number) : id_of_null(address);
}

std::uint32_t GroupIds::id_of_number(DocAddress address, std::int64_t number) {
  const index::DocValues& values = values_in(address.segment);
  if (&values == cached_ && by_ordinal_[number] != index::kNoOrdinal) {
    return by_ordinal_[number];
  }
  const std::int64_t code = code_of(values, number);
  const std::uint64_t place = static_cast<std::uint64_t>(code) - static_cast<std::uint64_t>(least_code_);
  const std::uint32_t id = place < direct_ ? place : ids_->by_code.try_emplace(code, size()).first->second;
  if (id == size()) {
    firsts_.push_back(address);
  }
  return &values == cached_ ? by_ordinal_[number] = id : id;
}

std::uint32_t GroupIds::id_of_null(DocAddress address) {
  const std::uint64_t owner = grouping_.nulls_apart ? std::uint64_t{address.segment} << 32 | address.doc : 0;
  const auto [place, is_new] = ids_->of_nulls.try_emplace(owner, size());
  if (is_new) {
    firsts_.push_back(address);
  }
  return place->second;
}

std::int64_t GroupIds::code_of(const index::DocValues& values, std::int64_t number) {
  if (!values.has_dictionary()) {
    return values.type() == FieldType::floating ? index::ordered(index::unordered(number) + 0.0) : number;
  }
  if (&values == home_) {
    return number;
  }
  const std::string_view text = values.dictionary()[number];
  if (home_ == nullptr) {
    return strangers_.id_of({identity_of(text)});
  }
  const Ordinal at_home = home_->dictionary().find(text);
  return at_home != index::kNoOrdinal ? at_home : std::int64_t{home_->dictionary().size()} + strangers_.id_of({text});
}

ScalarView GroupIds::value_of(std::uint32_t id) const {
  const DocAddress first = firsts_.at(id - direct_);
  return FieldReader(*state_.segments[first.segment], grouping_.field).value(first.doc);
}

}  // namespace freshet::execute
