#include "searchdb/tail.h"

#include <algorithm>

#include "searchdb/base.h"

namespace freshet::searchdb {

void Tail::add(UpdateList updates) {
  const UpdateList& kept = lists_.emplace_back(std::move(updates));
  update_bytes_ += sizeof kept + kept.byte_size();
  for (std::size_t i = 0; i < kept.size(); ++i) {
    codec_.decode(kept[i], document_);
    entries_.push_back({base_key(document_.collection, document_.key), kept[i], document_.kind});
    update_bytes_ += sizeof(std::size_t) + document_.key.size();
  }
}

void Tail::sort() {
  std::ranges::stable_sort(entries_, {}, &Entry::key);
}

bool Tail::touches(const std::optional<std::string>& last) const {
  return merged_ < entries_.size() && (!last || chunk_key(entries_[merged_].key) <= *last);
}

void Tail::merge(const UpdateList& documents, const std::optional<std::string>& last, const Emit& emit) {
  for (std::size_t i = 0; i < documents.size(); ++i) {
    codec_.decode(documents[i], document_);
    const std::string key = base_key(document_.collection, document_.key);
    while (touches(last) && entries_[merged_].key < key) {
      merge_next_key(std::nullopt, emit);
    }
    if (touches(last) && entries_[merged_].key == key) {
      merge_next_key(documents[i], emit);
    } else {
      emit(key, documents[i]);
    }
  }
  while (touches(last)) {
    merge_next_key(std::nullopt, emit);
  }
}

void Tail::merge_next_key(std::optional<std::string_view> document, const Emit& emit) {
  // Only the last put or erase counts, and the patches after it.
  const std::string& key = entries_[merged_].key;
  std::size_t patches = merged_;
  for (; merged_ < entries_.size() && entries_[merged_].key == key; ++merged_) {
    const Entry& entry = entries_[merged_];
    if (entry.kind != Update::Kind::patch) {
      document = entry.kind == Update::Kind::put ? std::optional(entry.update) : std::nullopt;
      patches = merged_ + 1;
    }
  }
  if (!document) {
    return;
  }
  if (patches == merged_) {
    emit(key, *document);
    return;
  }
  codec_.decode(*document, document_);
  for (; patches < merged_; ++patches) {
    codec_.decode(entries_[patches].update, patch_);
    apply_patch(document_, patch_);
  }
  emit(key, codec_.encode(document_));
}

}  // namespace freshet::searchdb
