#include "searchnode/execute/collect/value_coder.h"

#include <algorithm>

namespace freshet::execute {

bool merges_values(const FacetQuery& facet) {
  using Kind = FacetQuery::Kind;
  return facet.kind == Kind::level || facet.kind == Kind::ranges || facet.kind == Kind::histogram || facet.field.folded;
}

std::optional<ValueCoder> ValueCoder::of(const FacetQuery& facet, const FieldReader& reader) {
  ValueCoder coder(facet, reader);
  if (reader.lists() != nullptr && !merges_values(facet)) {
    coder.size_ = reader.lists()->entries().size();
  } else if (const index::Dictionary* dictionary = coder.dictionary()) {
    coder.size_ = dictionary->size();
  } else if (!reader.holds_integers()) {
    return std::nullopt;
  } else if (facet.kind == FacetQuery::Kind::ranges) {
    coder.bounds_ = &facet.bounds;
    coder.size_ = facet.bounds.size() + 1;
  } else {
    const index::NumberArray& numbers = reader.values()->numbers();
    const auto spread = static_cast<std::uint64_t>(numbers.greatest()) - static_cast<std::uint64_t>(numbers.least());
    if (spread >= INT32_MAX) {
      return std::nullopt;
    }
    coder.least_ = numbers.least();
    coder.size_ = spread + 1;
  }
  return coder;
}

const index::Dictionary* ValueCoder::dictionary() const {
  const index::DocValues* values = reader_.values();
  return values != nullptr && values->has_dictionary() ? &values->dictionary() : nullptr;
}

std::optional<ValueCode> ValueCoder::find(const ScalarView& value) const {
  Ordinal code = index::kNoOrdinal;
  if (const auto* text = std::get_if<std::string_view>(&value); text != nullptr && dictionary() != nullptr) {
    code = dictionary()->find(*text);
  } else if (text != nullptr && reader_.lists() != nullptr) {
    code = reader_.lists()->entries().find(index::ListDocValues::entry(field_->member.value_or(""), *text));
  } else if (const auto* number = std::get_if<std::int64_t>(&value); number != nullptr && reader_.holds_integers()) {
    code = std::min<std::uint64_t>(static_cast<std::uint64_t>(*number) - static_cast<std::uint64_t>(least_), code);
  }
  return code < size_ ? std::optional(code) : std::nullopt;
}

void ValueCoder::add_codes(Docs docs, std::vector<ValueCode>& codes) const {
  if (reader_.values() != nullptr) {
    return add_codes(*reader_.values(), docs, codes);
  }
  for (const DocId doc : docs) {
    const std::span<const Ordinal> entries = reader_.entries(doc);
    codes.insert(codes.end(), entries.begin(), entries.end());
  }
}

void ValueCoder::add_codes(const index::DocValues& values, Docs docs, std::vector<ValueCode>& codes) const {
  const std::size_t before = codes.size();
  codes.resize(before + docs.size());
  ValueCode* next = codes.data() + before;
  // No branch depends on what is read, so that the cache misses overlap.
  const auto gather = [&, null = values.numbers().null()](auto code_of) {
    values.numbers().with_reader([&](auto read) {
      for (const DocId doc : docs) {
        const std::int64_t number = read(doc);
        *next = code_of(number);
        next += number == null ? 0 : 1;
      }
    });
  };
  if (bounds_ == nullptr) {
    gather([least = static_cast<std::uint64_t>(least_)](std::uint64_t number) { return number - least; });
  } else {
    const auto number_of = [](const Scalar& bound) { return std::get<std::int64_t>(bound); };
    gather([&](std::int64_t number) {
      return std::ranges::upper_bound(*bounds_, number, {}, number_of) - bounds_->begin();
    });
  }
  codes.resize(next - codes.data());
}

}  // namespace freshet::execute
