#pragma once

#include <string>

#include "searchnode/index/segment/doc_map.h"
#include "searchnode/index/segment/value_order.h"
#include "searchnode/index/storage/string_table.h"

namespace freshet::index {

/// The searchable form of an attributes field or an array, which counts as one member with an empty name. Each value is
/// an entry `member \0 value` in one sorted table, so that a member's values lie together. Before them stands the bare
/// name, for documents in which the member is an array: it may be empty and is still not null. Immutable.
class ListDocValues {
 public:
  /// Where a member's entries lie.
  struct Member {
    Ordinal first = 0;
    Ordinal first_value = 0;
    Ordinal end = 0;
  };

  ListDocValues() = default;
  explicit ListDocValues(ValuesByDoc values);
  ListDocValues(std::span<const ListDocValues* const> sources, const DocMap& map);

  static std::string entry(std::string_view member, std::string_view value);
  const StringTable& entries() const { return entries_; }
  Member member(std::string_view name) const;
  /// An entry's member and, unless it is a bare name, value.
  std::pair<std::string_view, std::optional<std::string_view>> parts(Ordinal entry) const;

  /// A document's entries: distinct and ascending.
  std::span<const Ordinal> operator[](DocId doc) const {
    return {ordinals_.data() + starts_[doc], ordinals_.data() + starts_[doc + 1]};
  }
  /// Documents by entry.
  const ValueOrder& order() const { return order_; }

  std::size_t memory_bytes() const;
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, DocId documents);

 private:
  void finish(std::span<const Ordinal> ranks);

  StringTable entries_;
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Ordinal> ordinals_;
  ValueOrder order_;
};

}  // namespace freshet::index
