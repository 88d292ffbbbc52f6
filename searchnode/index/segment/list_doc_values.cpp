#include "searchnode/index/segment/list_doc_values.h"

#include <algorithm>

#include "searchnode/index/segment/attributes.h"
#include "searchnode/index/segment/renumbering.h"

namespace freshet::index {

ListDocValues::ListDocValues(ValuesByDoc values) {
  StringTable seen;
  const MemberVisitor add = [&](std::string_view member, std::optional<std::string_view> value) {
    ordinals_.push_back(value ? seen.intern(entry(member, *value)) : seen.intern(member));
  };
  for (const Value* value : values) {
    if (const auto* json = std::get_if<std::string>(value)) {
      for_each_member(*json, add);
    } else if (const auto* elements = std::get_if<std::vector<std::string>>(value)) {
      add({}, std::nullopt);
      for (const std::string& element : *elements) {
        add({}, element);
      }
    }
    starts_.push_back(ordinals_.size());
  }
  std::vector<Ordinal> ranks;
  entries_ = seen.sorted(ranks);
  finish(ranks);
}

ListDocValues::ListDocValues(std::span<const ListDocValues* const> sources, const DocMap& map) {
  Renumbering seen(sources.size());
  for (const auto [source, doc] : map.origins) {
    for (const Ordinal old : (*sources[source])[doc]) {
      ordinals_.push_back(seen.take(source, sources[source]->entries_, old));
    }
    starts_.push_back(ordinals_.size());
  }
  std::vector<Ordinal> ranks;
  entries_ = seen.finish(ranks);
  finish(ranks);
}

void ListDocValues::finish(std::span<const Ordinal> ranks) {
  std::vector<ValueOrder::Entry> pairs;
  pairs.reserve(ordinals_.size());
  std::vector<Ordinal> list;
  for (DocId doc = 0; doc + 1 < starts_.size(); ++doc) {
    list.clear();
    for (const Ordinal provisional : (*this)[doc]) {
      list.push_back(ranks[provisional]);
    }
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
    starts_[doc] = pairs.size();
    for (const Ordinal ordinal : list) {
      ordinals_[pairs.size()] = ordinal;
      pairs.push_back({ordinal, doc});
    }
  }
  starts_.back() = pairs.size();
  starts_.shrink_to_fit();
  ordinals_.resize(pairs.size());
  ordinals_.shrink_to_fit();
  order_ = ValueOrder(std::move(pairs));
}

std::string ListDocValues::entry(std::string_view member, std::string_view value) {
  return std::string(member).append(1, '\0').append(value);
}

ListDocValues::Member ListDocValues::member(std::string_view name) const {
  const auto [first_value, end] = entries_.list().with_prefix(entry(name, {}));
  const bool bare = first_value != 0 && entries_[first_value - 1] == name;
  return {first_value - (bare ? 1 : 0), first_value, end};
}

std::pair<std::string_view, std::optional<std::string_view>> ListDocValues::parts(Ordinal entry) const {
  const std::string_view text = entries_[entry];
  const std::size_t cut = text.find('\0');
  return {text.substr(0, cut), cut == std::string_view::npos ? std::nullopt : std::optional(text.substr(cut + 1))};
}

std::size_t ListDocValues::memory_bytes() const {
  return entries_.memory_bytes() + bytes_of(starts_) + bytes_of(ordinals_) + order_.memory_bytes();
}

void ListDocValues::save(ArchiveWriter& out) const {
  entries_.save(out);
  out.array(starts_);
  out.array(ordinals_);
  order_.save(out);
}

void ListDocValues::restore(ArchiveReader& in, DocId documents) {
  entries_.restore(in);
  in.array(starts_);
  in.array(ordinals_);
  order_.restore(in, documents);
  in.require(starts_.size() == std::size_t{documents} + 1 && std::ranges::is_sorted(starts_) &&
                 starts_.back() == ordinals_.size() &&
                 std::ranges::all_of(ordinals_, [&](Ordinal entry) { return entry < entries_.size(); }),
             "lists of values lie outside their table");
}

}  // namespace freshet::index
