#include "searchnode/execute/collect/aggregator.h"

#include <algorithm>

namespace freshet::execute {

void Aggregator::begin(const Segment& segment, std::size_t expected) {
  if (!aggregate_.field) {
    return;
  }
  const FieldReader& reader = reader_.emplace(segment, *aggregate_.field);
  const std::size_t ordinals =
      reader.lists() != nullptr ? reader.lists()->entries().size() : reader.values()->dictionary().size();
  const bool worth_it = aggregate_.function == Aggregate::Function::count_distinct && ordinals <= 64 * expected;
  seen_.assign(worth_it ? ordinals : 0, false);
}

void Aggregator::add(Docs docs) {
  using enum Aggregate::Function;
  if (!aggregate_.field) {
    result_.count += docs.size();
  } else if (reader_->lists() != nullptr) {
    std::ranges::for_each(docs, [this](DocId doc) { add_entries(doc); });
  } else if (reader_->holds_integers() && (aggregate_.function == sum || aggregate_.function == avg)) {
    add_integers(docs);
  } else {
    for (const DocId doc : docs) {
      if (const index::Number number = reader_->values()->numbers()[doc]; number && is_new(*number)) {
        add_value(reader_->scalar_of(*number));
      }
    }
  }
}

void Aggregator::add_integers(Docs docs) {
  const index::NumberArray& numbers = reader_->values()->numbers();
  Int128 sum = 0;
  std::uint64_t terms = 0;
  numbers.with_reader([&, null = numbers.null()](auto read) {
    for (const DocId doc : docs) {
      const std::int64_t number = read(doc);
      sum += number == null ? 0 : number;
      terms += number == null ? 0 : 1;
    }
  });
  result_.sum.add(sum);
  result_.count += terms;
}

void Aggregator::add_entries(DocId doc) {
  for (const Ordinal entry : reader_->entries(doc)) {
    if (aggregate_.function == Aggregate::Function::count) {
      ++result_.count;
      return;
    }
    if (aggregate_.function != Aggregate::Function::count_distinct) {
      if (const ScalarView value = reader_->typed_value(entry); std::holds_alternative<double>(value)) {
        add_value(value);
      }
    } else if (const ScalarView text = is_new(entry) ? reader_->text_of(entry) : ScalarView(); !is_null(text)) {
      add_value(text);
    }
  }
}

bool Aggregator::is_new(Ordinal ordinal) {
  if (seen_.empty()) {
    return true;
  }
  const bool known = seen_[ordinal];
  seen_[ordinal] = true;
  return !known;
}

void Aggregator::add_value(const ScalarView& value) {
  using enum Aggregate::Function;
  ++result_.count;
  if (aggregate_.function == count_distinct) {
    distinct_.id_of({value});
  } else if (aggregate_.function == sum || aggregate_.function == avg) {
    result_.sum.add(std::get<double>(value));
  } else if (aggregate_.function != count &&
             (is_null(extreme_) || (compare_views(value, extreme_) < 0) == (aggregate_.function == min))) {
    extreme_ = value;
  }
}

AggregateResult Aggregator::finish() {
  result_.extreme = copy_of(extreme_);
  if (aggregate_.function == Aggregate::Function::count_distinct) {
    result_.count = distinct_.size();
  }
  for (std::uint32_t id = 0; aggregate_.list && id < distinct_.size(); ++id) {
    result_.values.push_back(copy_of(distinct_[id].value));
  }
  return std::move(result_);
}

}  // namespace freshet::execute
