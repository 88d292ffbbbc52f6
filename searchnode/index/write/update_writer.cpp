#include "searchnode/index/write/update_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "common/schema/vector.h"

namespace freshet::index {
namespace {

bool value_fits(const Field& field, const Value& value) {
  switch (field.type) {
    case FieldType::integer:
    case FieldType::decimal:
    case FieldType::boolean:
    case FieldType::timestamp:
      return std::holds_alternative<std::int64_t>(value);
    case FieldType::floating:
      return std::holds_alternative<double>(value);
    case FieldType::geo:
      return std::holds_alternative<GeoPoint>(value);
    case FieldType::vector:
      return std::holds_alternative<std::string>(value) && std::get<std::string>(value).size() == vector_bytes(field);
    case FieldType::keyword:
    case FieldType::path:
      if (field.array) {
        return std::holds_alternative<std::vector<std::string>>(value);
      }
      [[fallthrough]];
    default:
      return std::holds_alternative<std::string>(value);
  }
}

bool patches_in_place(const Schema& schema, const Update& update) {
  const std::vector<Field>& fields = schema.collections[update.collection].fields;
  return update.kind == Update::Kind::patch &&
         std::ranges::all_of(update.values, [&](const FieldValue& one) { return changes_in_place(fields[one.field]); });
}

/// Takes from the front of `updates` those that have the same `part` as the first.
template <typename Part>
std::span<Update* const> take_equal(std::span<Update* const>& updates, Part Update::* part) {
  const auto end =
      std::ranges::find_if(updates, [&](const Update* other) { return other->*part != updates[0]->*part; });
  const std::span<Update* const> taken(updates.begin(), end);
  updates = updates.subspan(taken.size());
  return taken;
}

}  // namespace

void require_fit(const Schema& schema, const Update& update) {
  if (update.collection >= schema.collections.size()) {
    throw FormatError(fmt::format("an update names collection {}, which the schema lacks", update.collection));
  }
  const Collection& collection = schema.collections[update.collection];
  for (const auto& [field, value] : update.values) {
    if (field >= collection.fields.size()) {
      throw FormatError(fmt::format("an update names field {}, which {} lacks", field, collection.name));
    }
    if (!std::holds_alternative<std::monostate>(value) && !value_fits(collection.fields[field], value)) {
      throw FormatError(
          fmt::format("an update gives {}.{} a value of another type", collection.name, collection.fields[field].name));
    }
  }
}

bool UpdateWriter::apply(std::span<Update> updates) {
  stores_.clear();
  drafts_.clear();
  Versions::Turn turn(versions_);
  const ColumnState& state = turn.state();
  if (std::ranges::all_of(updates,
                          [&](const Update& one) { return patches_in_place(state.generation->schema, one); })) {
    for (const Update& patch : updates) {
      plan_stores(*state.collections[patch.collection], patch);
    }
  } else {
    std::vector<Update*> by_key(updates.size());
    std::ranges::transform(updates, by_key.begin(), [](Update& update) { return &update; });
    std::ranges::stable_sort(by_key, {}, [](const Update* one) { return std::tie(one->collection, one->key); });
    for (std::span<Update* const> rest = by_key; !rest.empty();) {
      plan(state, take_equal(rest, &Update::collection));
    }
  }
  turn.change([&](ColumnState& changed) { commit(changed, updates); });
  return !drafts_.empty();
}

void UpdateWriter::plan(const ColumnState& state, std::span<Update* const> updates) {
  const CollectionIndex index = updates.front()->collection;
  const Schema& schema = state.generation->schema;
  const CollectionState& current = *state.collections[index];
  std::vector<const Update*> added;
  std::vector<DocAddress> erased;
  while (!updates.empty()) {
    const std::span<Update* const> of_key = take_equal(updates, &Update::key);
    if (std::ranges::all_of(of_key, [&](const Update* one) { return patches_in_place(schema, *one); })) {
      for (const Update* patch : of_key) {
        plan_stores(current, *patch);
      }
    } else if (const Update* document = plan_key(current, of_key, erased)) {
      added.push_back(document);
    }
  }
  if (added.empty() && erased.empty()) {
    return;
  }
  CollectionState draft = current;
  for (const auto [segment, doc] : erased) {
    draft.segments[segment].edit().erase(doc);
  }
  if (!added.empty()) {
    draft.segments.emplace_back(Segment(schema.collections[index], added, ordered_from_));
  }
  drafts_.push_back({index, Shared(std::move(draft))});
}

const Update* UpdateWriter::plan_key(const CollectionState& state, std::span<Update* const> updates,
                                     std::vector<DocAddress>& erased) {
  const std::optional<DocAddress> old = state.find(updates.front()->key);
  Update* document = nullptr;
  for (Update* update : updates) {
    if (update->kind != Update::Kind::patch) {
      document = update->kind == Update::Kind::put ? update : nullptr;
    } else if (document != nullptr) {
      apply_patch(*document, *update);
    } else if (old && update == updates.front()) {
      Update whole{.collection = update->collection};
      state.segments[old->segment]->read(old->doc, whole);
      apply_patch(whole, *update);
      document = &(*update = std::move(whole));
    }
  }
  if (old && document != nullptr && plan_put_in_place(*state.segments[old->segment], *old, *document)) {
    return nullptr;
  }
  if (old) {
    erased.push_back(*old);
  }
  return document;
}

// A feeder that does not remember a document sends all of it, though only a price may have changed.
bool UpdateWriter::plan_put_in_place(const Segment& segment, DocAddress address, const Update& put) {
  const std::size_t planned = stores_.size();
  auto listed = put.values.begin();
  for (FieldIndex field = 0; field < segment.fields(); ++field) {
    const Value& value = listed != put.values.end() && listed->field == field ? (listed++)->value : null_;
    if (segment.values(field) != nullptr && segment.text(field) == nullptr) {
      stores_.push_back({put.collection, field, address, &value});
    } else if (segment.value(address.doc, field) != value) {
      stores_.resize(planned);
      return false;
    }
  }
  return true;
}

void UpdateWriter::plan_stores(const CollectionState& state, const Update& patch) {
  if (const std::optional<DocAddress> address = state.find(patch.key)) {
    for (const auto& [field, value] : patch.values) {
      stores_.push_back({patch.collection, field, *address, &value});
    }
  }
}

void UpdateWriter::commit(ColumnState& state, std::span<const Update> updates) {
  state.next += updates.size();
  for (Draft& draft : drafts_) {
    state.collections[draft.collection] = std::move(draft.state);
    CollectionState& collection = state.collections[draft.collection].edit();
    collection.unchanged_since = collection.text_unchanged_since = state.next;
  }
  for (const Store& store : stores_) {
    CollectionState& collection = state.collections[store.collection].edit();
    collection.unchanged_since = state.next;
    collection.segments[store.address.segment].edit().set(store.address.doc, store.field, *store.value);
  }
}

}  // namespace freshet::index
