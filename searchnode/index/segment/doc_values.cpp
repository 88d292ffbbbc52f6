#include "searchnode/index/segment/doc_values.h"

#include "searchnode/index/segment/renumbering.h"

namespace freshet::index {
namespace {

template <typename Strings>
Number number_of(const Value& value, Strings& strings) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return *integer;
  }
  if (const auto* string = std::get_if<std::string>(&value)) {
    return strings.intern(*string);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return ordered(*real);
  }
  const auto* point = std::get_if<GeoPoint>(&value);
  return point != nullptr ? ordered(point->lat) : Number{};
}

Number longitude_of(const Value& value) {
  const auto* point = std::get_if<GeoPoint>(&value);
  return point != nullptr ? ordered(point->lon) : Number{};
}

void rank_ordinals(std::span<Number> ordinals, std::span<const Ordinal> ranks) {
  for (Number& ordinal : ordinals) {
    if (ordinal) {
      ordinal = ranks[*ordinal];
    }
  }
}

}  // namespace

bool changes_in_place(const Field& field) {
  return has_doc_values(field) && !field.searchable;
}

bool has_doc_values(const Field& field) {
  return !field.array && field.type != FieldType::text && field.type != FieldType::json &&
         field.type != FieldType::attributes && field.type != FieldType::vector;
}

DocValues::DocValues(FieldType type, ValuesByDoc values) : type_(type) {
  StringTable strings;
  std::vector<Number> numbers(values.size());
  for (DocId doc = 0; doc < values.size(); ++doc) {
    numbers[doc] = number_of(*values[doc], strings);
  }
  if (has_dictionary()) {
    std::vector<Ordinal> ranks;
    dictionary_ = Dictionary(strings.sorted(ranks));
    rank_ordinals(numbers, ranks);
  }
  numbers_ = NumberArray(numbers);
  if (type_ == FieldType::geo) {
    for (DocId doc = 0; doc < values.size(); ++doc) {
      numbers[doc] = longitude_of(*values[doc]);
    }
    longitudes_ = NumberArray(numbers);
  }
}

DocValues::DocValues(std::span<const DocValues* const> sources, std::span<const DocAddress> origins)
    : type_(sources.front()->type_) {
  Renumbering strings(sources.size());
  std::vector<Number> numbers(origins.size());
  for (DocId doc = 0; doc < origins.size(); ++doc) {
    const DocValues& source = *sources[origins[doc].segment];
    const Number number = source.numbers_[origins[doc].doc];
    numbers[doc] =
        number && has_dictionary() ? strings.take(origins[doc].segment, source.dictionary_, *number) : number;
  }
  if (has_dictionary()) {
    std::vector<Ordinal> ranks;
    dictionary_ = Dictionary(strings.finish(ranks));
    rank_ordinals(numbers, ranks);
  }
  numbers_ = NumberArray(numbers);
  if (type_ == FieldType::geo) {
    for (DocId doc = 0; doc < origins.size(); ++doc) {
      numbers[doc] = sources[origins[doc].segment]->longitudes_[origins[doc].doc];
    }
    longitudes_ = NumberArray(numbers);
  }
}

std::optional<GeoPoint> DocValues::point(DocId doc) const {
  const Number latitude = numbers_[doc];
  return latitude ? std::optional(GeoPoint{unordered(*latitude), unordered(*longitudes_[doc])}) : std::nullopt;
}

Value DocValues::operator[](DocId doc) const {
  const Number number = numbers_[doc];
  if (!number) {
    return {};
  }
  if (has_dictionary()) {
    return std::string(dictionary_[*number]);
  }
  if (type_ == FieldType::geo) {
    return *point(doc);
  }
  return type_ == FieldType::floating ? Value(unordered(*number)) : Value(*number);
}

void DocValues::set(DocId doc, const Value& value) {
  if (type_ == FieldType::geo) {
    longitudes_.set(doc, longitude_of(value));
  }
  if (const Number number = number_of(value, dictionary_); number != numbers_[doc]) {
    numbers_.set(doc, number);
    note_moved(doc);
  }
}

// An order that is wrong about an eighth of the documents helps no query, and would go on slowing every update.
void DocValues::note_moved(DocId doc) {
  if (!order_) {
    return;
  }
  moved_.edit().add(doc);
  if (moved_->size() > numbers_.size() / 8) {
    order_ = {};
    moved_ = {};
    order_dropped_ = true;
  }
}

DocValues DocValues::without_order() const {
  DocValues copy = *this;
  copy.order_ = {};
  copy.moved_ = {};
  return copy;
}

std::size_t DocValues::unshared_bytes(const DocValues& other) const {
  return numbers_.unshared_bytes(other.numbers_) + longitudes_.unshared_bytes(other.longitudes_) +
         (dictionary_.same_as(other.dictionary_) ? 0 : 1 + dictionary_.memory_bytes());
}

void DocValues::for_each_difference(const DocValues& other, const std::function<void(DocId)>& visit) const {
  numbers_.for_each_difference(other.numbers_, visit);
  longitudes_.for_each_difference(other.longitudes_, visit);
}

void DocValues::catch_up(const DocValues& seen, const DocValues& now) {
  // Copies of a dictionary must not number their new values each in its own order.
  if (dictionary_.same_as(now.dictionary_)) dictionary_ = now.dictionary_;
  now.for_each_difference(seen, [&](DocId doc) { set(doc, now[doc]); });
}

void DocValues::build_order() {
  order_ = Shared(ValueOrder(numbers_));
  moved_ = {};
  order_dropped_ = false;
}

bool DocValues::needs_rebuild() const {
  const std::size_t tolerated = 64 + numbers_.size() / 256;
  return order_dropped_ || (moved_ && moved_->size() > tolerated) || dictionary_.added() > tolerated ||
         dictionary_.added_bytes() > tolerated * 256;
}

std::size_t DocValues::memory_bytes() const {
  return numbers_.memory_bytes() + longitudes_.memory_bytes() + dictionary_.memory_bytes() +
         (order_ ? order_->memory_bytes() : 0) + (moved_ ? moved_->size() * sizeof(std::uint16_t) : 0);
}

void DocValues::save(ArchiveWriter& out) const {
  numbers_.save(out);
  longitudes_.save(out);
  dictionary_.save(out);
  out.value<std::uint8_t>(order_dropped_ ? 1 : 0);
  out.value<std::uint8_t>(order_ ? 1 : 0);
  if (order_) {
    order_->save(out);
    std::vector<DocId> moved;
    if (moved_) {
      moved_->list(moved);
    }
    out.array(moved);
  }
}

void DocValues::restore(ArchiveReader& in, FieldType type, DocId documents) {
  type_ = type;
  numbers_.restore(in);
  longitudes_.restore(in);
  dictionary_.restore(in);
  in.require(numbers_.size() == documents && longitudes_.size() == (type == FieldType::geo ? documents : 0),
             "a field has the wrong size");
  order_dropped_ = in.value<std::uint8_t>() != 0;
  if (in.value<std::uint8_t>() != 0) {
    order_.edit().restore(in, documents);
    std::vector<DocId> moved;
    in.array(moved);
    for (const DocId doc : moved) {
      in.require(doc < documents, "a moved document lies outside its segment");
      moved_.edit().add(doc);
    }
  }
}

}  // namespace freshet::index
