// The three ways to make a segment: from documents, from other segments, and from a checkpoint.

#include <algorithm>

#include "searchnode/index/segment/segment.h"
#include "searchnode/index/storage/merge_sorted.h"

namespace freshet::index {
namespace {

bool has_lists(const Field& field) {
  return field.type == FieldType::attributes || field.array;
}

template <typename Part>
std::vector<const Part*> parts_of(std::span<const Segment> sources, const Part* (Segment::*part)(FieldIndex) const,
                                  FieldIndex field) {
  std::vector<const Part*> parts(sources.size());
  std::ranges::transform(sources, parts.begin(), [&](const Segment& source) { return (source.*part)(field); });
  return parts;
}

StringTable merge_keys(std::span<const Segment> sources, DocMap& map) {
  std::vector<const StringList*> lists;
  for (const Segment& source : sources) {
    lists.push_back(&source.keys().list());
    map.targets.emplace_back(source.size(), kNoDoc);
  }
  StringList keys;
  merge_sorted(lists, [&](std::string_view key, std::uint32_t source, DocId doc) {
    if (!sources[source].is_deleted(doc)) {
      map.targets[source][doc] = keys.size();
      map.origins.push_back({source, doc});
      keys.push_back(key);
    }
  });
  return StringTable(std::move(keys));
}

}  // namespace

Segment::Segment(const Collection& collection, std::span<const Update* const> documents, DocId ordered_from) {
  Frozen& frozen = frozen_.edit();
  StringList keys;
  for (const Update* document : documents) {
    keys.push_back(document->key);
  }
  frozen.keys = StringTable(std::move(keys));
  frozen.fields.resize(collection.fields.size());

  const Value null;
  std::vector<const Value*> values(documents.size());
  std::vector<std::uint16_t> taken(documents.size());
  for (FieldIndex index = 0; index < collection.fields.size(); ++index) {
    for (DocId doc = 0; doc < documents.size(); ++doc) {
      const std::vector<FieldValue>& listed = documents[doc]->values;
      const bool present = taken[doc] < listed.size() && listed[taken[doc]].field == index;
      values[doc] = present ? &listed[taken[doc]++].value : &null;
    }
    const Field& field = collection.fields[index];
    if (field.type == FieldType::vector) {
      values_.emplace_back();
      frozen.fields[index].vectors.emplace(field, values);
      continue;
    }
    if (field.has_terms()) {
      frozen.fields[index].text.emplace(field, values);
    }
    if (has_doc_values(field)) {
      add_values(DocValues(field.type, values), ordered_from);
      continue;
    }
    values_.emplace_back();
    frozen.fields[index].stored.emplace(values);
    if (has_lists(field)) {
      frozen.fields[index].lists.emplace(values);
    }
  }
}

Segment::Segment(std::span<const Segment> sources, DocId ordered_from, DocMap& map) {
  const Segment& model = sources.front();
  Frozen& frozen = frozen_.edit();
  frozen.keys = merge_keys(sources, map);
  frozen.fields.resize(model.fields());
  for (FieldIndex field = 0; field < model.fields(); ++field) {
    if (model.vectors(field) != nullptr) {
      values_.emplace_back();
      frozen.fields[field].vectors.emplace(parts_of(sources, &Segment::vectors, field), map);
      continue;
    }
    if (model.text(field) != nullptr) {
      frozen.fields[field].text.emplace(parts_of(sources, &Segment::text, field), map);
    }
    if (model.values(field) != nullptr) {
      add_values(DocValues(parts_of(sources, &Segment::values, field), map.origins), ordered_from);
      continue;
    }
    values_.emplace_back();
    frozen.fields[field].stored.emplace(parts_of(sources, &Segment::stored, field), map);
    if (model.lists(field) != nullptr) {
      frozen.fields[field].lists.emplace(parts_of(sources, &Segment::lists, field), map);
    }
  }
}

void Segment::add_values(DocValues values, DocId ordered_from) {
  if (size() >= ordered_from) {
    values.build_order();
  }
  values_.emplace_back(std::move(values));
}

void Segment::save(ArchiveWriter& out) const {
  const auto save_part = [&](const auto* part) {
    if (part != nullptr) {
      part->save(out);
    }
  };
  keys().save(out);
  for (FieldIndex field = 0; field < fields(); ++field) {
    save_part(values(field));
    save_part(stored(field));
    save_part(text(field));
    save_part(lists(field));
    save_part(vectors(field));
  }
  out.value(deleted());
  if (deletions_) {
    out.array(deletions_->bits);
    for (const DeadText& dead : deletions_->text) {
      dead.doc_freq.save(out);
      out.value(dead.documents);
      out.value(dead.length);
    }
  }
}

void Segment::restore(ArchiveReader& in, const Collection& collection) {
  Frozen& frozen = frozen_.edit();
  frozen.keys.restore(in);
  in.require(size() != 0, "a segment is empty");
  for (const Field& field : collection.fields) {
    FrozenField& parts = frozen.fields.emplace_back();
    values_.emplace_back();
    if (field.type == FieldType::vector) {
      parts.vectors.emplace().restore(in, field, size());
      continue;
    }
    if (has_doc_values(field)) {
      values_.back().edit().restore(in, field.type, size());
    } else {
      parts.stored.emplace().restore(in, size());
    }
    if (field.has_terms()) {
      parts.text.emplace().restore(in, field, size());
    }
    if (has_lists(field)) {
      parts.lists.emplace().restore(in, size());
    }
  }
  restore_deletions(in);
}

void Segment::reanalyze() {
  std::vector<Value> values(size());
  std::vector<const Value*> pointers(size());
  for (FieldIndex field = 0; field < fields(); ++field) {
    if (text(field) == nullptr) {
      continue;
    }
    for (DocId doc = 0; doc < size(); ++doc) {
      pointers[doc] = &(values[doc] = value(doc, field));
    }
    frozen_.edit().fields[field].text = TextIndex(text(field)->field, pointers);
  }
  const std::vector<DocId> dead = deleted_since(Segment());
  deletions_ = {};
  for (const DocId doc : dead) {
    erase(doc);
  }
}

void Segment::restore_deletions(ArchiveReader& in) {
  const auto count = in.value<DocId>();
  if (count == 0) {
    return;
  }
  Deletions& deletions = deletions_.edit();
  deletions.count = count;
  in.array(deletions.bits);
  in.require(count <= size() && deletions.bits.size() == no_bits(size()).size(), "deletions have the wrong size");
  for (FieldIndex field = 0; field < fields(); ++field) {
    DeadText& dead = deletions.text.emplace_back();
    dead.doc_freq.restore(in);
    dead.documents = in.value<std::uint64_t>();
    dead.length = in.value<std::uint64_t>();
    in.require(dead.doc_freq.size() == (text(field) != nullptr ? text(field)->terms.size() : 0),
               "counts of deleted terms have the wrong size");
  }
}

}  // namespace freshet::index
