#include "searchnode/execute/collect/label_table.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "searchnode/index/storage/number_array.h"
#include "searchnode/index/storage/string_table.h"

namespace freshet::execute {

struct LabelHash {
  std::size_t operator()(const Label& label) const {
    std::size_t hash = label.member.empty() ? 0 : index::StringTable::hash(label.member) * 31;
    if (const auto* text = std::get_if<std::string_view>(&label.value)) {
      hash += index::StringTable::hash(*text);
    } else if (const auto* integer = std::get_if<std::int64_t>(&label.value)) {
      hash += *integer;
    } else if (const auto* real = std::get_if<double>(&label.value)) {
      hash += index::ordered(*real + 0.0);
    }
    return hash;
  }
};

struct SameLabel {
  bool operator()(const Label& a, const Label& b) const {
    return a.member == b.member && compare_views(a.value, b.value) == 0;
  }
};

struct LabelTable::Ids : boost::unordered_flat_map<Label, std::uint32_t, LabelHash, SameLabel> {};

LabelTable::LabelTable() = default;
LabelTable::LabelTable(LabelTable&&) noexcept = default;
LabelTable::~LabelTable() = default;

std::uint32_t LabelTable::id_of(const Label& label) {
  if (!ids_) {
    ids_ = std::make_unique<Ids>();
    ids_->reserve(size());
  }
  for (std::uint32_t id = ids_->size(); id < size(); ++id) {
    ids_->emplace(labels_[id], id);
  }
  const auto [place, is_new] = ids_->try_emplace(label, size());
  return is_new ? add(label) : place->second;
}

}  // namespace freshet::execute
