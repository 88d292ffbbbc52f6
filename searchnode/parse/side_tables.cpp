#include "searchnode/parse/side_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "common/runtime/log.h"
#include "common/schema/side_table.h"
#include "searchnode/parse/side_row.h"

namespace freshet::parse {
namespace {

constexpr std::size_t kListedBadRows = 20;
constexpr std::size_t kLongestRowText = 300;

/// One side table, and what each of its documents has added.
class SideTable {
 public:
  SideTable(const Collection& table, const Collection& owner) : table_(&table), owner_(&owner) {
    if (side_table_of(kRulesKind, table)) {
      rules_ = std::make_unique<rewrite::RuleSet>(owner);
    } else {
      synonyms_ = std::make_unique<rewrite::SynonymTable>(owner);
    }
  }

  void clear() { *this = SideTable(*table_, *owner_); }

  void erase(const Key& key) {
    changed_ = true;
    bad_.erase(key);
    const auto document = documents_.extract(key);
    if (!document) return;
    for (const auto& rule : document.mapped().rules) rules_->remove(rule);
    for (const auto& group : document.mapped().groups) synonyms_->remove(group);
  }

  /// `rows` is a JSON array of strings, each of which is a row as JSON: one that is too deep then spoils no other.
  void put(const Key& key, std::string_view rows) {
    erase(key);
    const bool is_keyed = table_->fields.front().name == kKeyedRowsField;
    const std::string own_id = is_keyed ? key_to_id(table_->key, key) : "";
    JsonValue texts;
    try {
      texts = parse_json(rows);
    } catch (const std::runtime_error& error) {
      set_aside(key, own_id, error.what());
    }
    for (const JsonValue& text : texts.items) {
      std::string id = is_keyed ? own_id : text.text.substr(0, kLongestRowText);
      try {
        const JsonValue row = parse_json(text.text);
        const JsonValue* named = row.find("id");
        const bool has_id = named != nullptr && !named->is_null();
        if (has_id) id = named->text;
        // Any key sees a rule's id in an explanation, so the row's text cannot stand in for it.
        add(documents_[key], row, has_id ? id : own_id, fmt::format("{}{:08}", key, &text - texts.items.data()));
      } catch (const std::runtime_error& error) {
        set_aside(key, id, error.what());
      }
    }
  }

  bool is_changed() const { return changed_; }

  void publish(SideRows::Own& own, SideRows::SetAside& set_aside) {
    changed_ = false;
    if (rules_) own.rules = std::make_shared<const rewrite::RuleSet>(*rules_);
    if (synonyms_) own.synonyms = std::make_shared<const rewrite::SynonymTable>(*synonyms_);
    set_aside = {table_->name, bad_.size(), {}};
    for (auto row = bad_.begin(); row != bad_.end() && set_aside.first.size() < kListedBadRows; ++row) {
      set_aside.first.push_back(row->second);
    }
  }

 private:
  struct Added {
    std::vector<rewrite::RulePtr> rules;
    std::vector<std::shared_ptr<const rewrite::SynonymGroup>> groups;
  };

  void add(Added& added, const JsonValue& row, const std::string& id, std::string order) {
    if (synonyms_) {
      synonyms_->add(added.groups.emplace_back(std::make_shared<const rewrite::SynonymGroup>(read_synonym_row(row))));
      return;
    }
    rewrite::Rule rule = read_rule_row(row, *owner_);
    rule.id = id;
    rule.order = std::move(order);
    rules_->add(added.rules.emplace_back(std::make_shared<const rewrite::Rule>(std::move(rule))));
  }

  void set_aside(const Key& key, const std::string& id, std::string_view problem) {
    const SideRows::BadRow row{id.substr(0, kLongestRowText), std::string(problem.substr(0, kLongestRowText))};
    if (bad_.size() < kListedBadRows) log::warn("{}: row {} is set aside: {}", table_->name, row.id, row.problem);
    bad_.emplace(key, row);
  }

  const Collection* table_;
  const Collection* owner_;
  std::unique_ptr<rewrite::RuleSet> rules_;  ///< this or the next
  std::unique_ptr<rewrite::SynonymTable> synonyms_;
  std::unordered_map<Key, Added> documents_;
  std::multimap<Key, SideRows::BadRow> bad_;
  bool changed_ = true;
};

}  // namespace

struct SideTables::Parts {
  /// Null if the collection is no such table.
  SideTable* find(CollectionIndex collection) {
    const std::size_t place = std::ranges::find(places, collection) - places.begin();
    return place < tables.size() ? &tables[place] : nullptr;
  }

  Schema schema;
  // One for each table.
  std::vector<CollectionIndex> places;
  std::vector<CollectionIndex> owners;
  std::vector<SideTable> tables;
  std::shared_ptr<const SideRows> rows;
};

SideTables::SideTables(Schema schema) : parts_(std::make_unique<Parts>()) {
  parts_->schema = std::move(schema);
  const std::vector<Collection>& collections = parts_->schema.collections;
  for (CollectionIndex owner = 0; owner < collections.size(); ++owner) {
    for (const CollectionIndex place : side_tables_of(parts_->schema, owner)) {
      parts_->places.push_back(place);
      parts_->owners.push_back(owner);
      parts_->tables.emplace_back(collections[place], collections[owner]);
    }
  }
  parts_->rows = std::make_shared<const SideRows>(
      SideRows{std::vector<SideRows::Own>(collections.size()), std::vector<SideRows::SetAside>(parts_->tables.size())});
}

SideTables::~SideTables() = default;

const std::vector<CollectionIndex>& SideTables::tables() const {
  return parts_->places;
}

void SideTables::clear(CollectionIndex table) {
  if (SideTable* found = parts_->find(table)) found->clear();
}

void SideTables::change(const Update& update) {
  SideTable* table = parts_->find(update.collection);
  if (table == nullptr) return;
  const auto* rows = update.values.empty() ? nullptr : std::get_if<std::string>(&update.values.front().value);
  rows != nullptr ? table->put(update.key, *rows) : table->erase(update.key);
}

const std::shared_ptr<const SideRows>& SideTables::rows() {
  if (std::ranges::none_of(parts_->tables, &SideTable::is_changed)) return parts_->rows;
  SideRows rows = *parts_->rows;
  for (std::size_t i = 0; i < parts_->tables.size(); ++i) {
    if (parts_->tables[i].is_changed()) parts_->tables[i].publish(rows.of[parts_->owners[i]], rows.set_aside[i]);
  }
  parts_->rows = std::make_shared<const SideRows>(std::move(rows));
  return parts_->rows;
}

}  // namespace freshet::parse
