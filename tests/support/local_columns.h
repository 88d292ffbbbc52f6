#pragma once

#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "common/json/json_value.h"
#include "searchnode/api/native/operations.h"
#include "searchnode/coordinate/speculation.h"
#include "searchnode/execute/serve.h"
#include "searchnode/query/message_codec.h"

namespace freshet::testing {

/// All columns of a generation in one process, without sockets. The first is asked directly, as a node asks its own,
/// and the others through the codec.
class LocalColumns {
 public:
  LocalColumns(const Collection& collection, std::uint32_t columns, index::IndexOptions options = {.background = false})
      : options_(options) {
    const Generation generation{GenerationId{1}, columns, {{collection}}};
    context.catalog = std::make_shared<parse::Catalog>(generation);
    for (std::uint32_t column = 0; column < columns; ++column) {
      indexes_.push_back(std::make_unique<index::ColumnIndex>(generation, Column{column}, options));
    }
  }

  /// As a new node reads the base.
  void load(const std::vector<Update>& documents) {
    std::vector<UpdateList> lists = by_column(documents);
    for (std::size_t column = 0; column < lists.size(); ++column) {
      indexes_[column]->load(lists[column]);
      indexes_[column]->finish_load(Sequence{1});
    }
  }

  void apply(const std::vector<Update>& updates) {
    std::vector<UpdateList> lists = by_column(updates);
    for (std::uint32_t column = 0; column < lists.size(); ++column) {
      indexes_[column]->apply({Column{column}, indexes_[column]->next(), std::move(lists[column])});
    }
  }

  void settle() {
    for (const auto& index : indexes_) {
      index->settle();
    }
  }

  void restart_from_checkpoints() {
    for (auto& index : indexes_) {
      const index::ReadView before = index->read();
      std::stringstream checkpoint;
      before.write_checkpoint(checkpoint);
      index = std::make_unique<index::ColumnIndex>(before.generation(), before.column(), checkpoint, options_);
    }
  }

  index::ReadView view(Column column) const { return indexes_[raw(column)]->read(); }

  /// The body of the answer.
  std::string run(coordinate::Operation& operation) const {
    while (const ColumnRequestPtr request = operation.next_request()) {
      std::vector<ColumnResponsePtr> responses{execute::serve(*request, indexes_[0]->read())};
      for (std::size_t column = 1; column < indexes_.size(); ++column) {
        const ColumnRequestPtr sent = decode_request(encode_request(*request));
        responses.push_back(decode_response(encode_response(*execute::serve(*sent, indexes_[column]->read()))));
      }
      operation.receive(responses, {});
    }
    std::string body;
    operation.write(body, {}, {});
    return body;
  }

  /// The same, by way of guesses from `seen`. Without `checks`, columns do all tasks, as those of the first release do.
  /// Adds to `rounds`.
  template <typename Start>
  std::string run_speculating(cluster::SeenStats& seen, const Start& start, int& rounds, bool checks = true) const {
    std::unique_ptr<coordinate::Operation> operation = start();
    coordinate::Speculation speculation(seen, context.catalog->generation(), operation, start);
    std::vector<ColumnResponsePtr> responses;
    while (const ColumnRequestPtr request = speculation.advance(responses, {})) {
      ++rounds;
      responses.clear();
      for (std::uint32_t column = 0; column < indexes_.size(); ++column) {
        const cluster::Guess guess = checks ? speculation.guess_for(Column{column}) : cluster::Guess{};
        responses.push_back(cluster::serve_guessed(*request, guess, indexes_[column]->read()));
      }
    }
    std::string body;
    operation->write(body, {}, {});
    return body;
  }

  std::string search_text(std::string_view body) const {
    const std::string& name = context.catalog->generation().schema.collections[0].name;
    return run(*api::start_search(context, name, {.body = body}));
  }
  JsonValue search(std::string_view body) const { return parse_json(search_text(body)); }

  parse::RequestContext context;

 private:
  std::vector<UpdateList> by_column(const std::vector<Update>& updates) const {
    UpdateCodec codec;
    std::vector<UpdateList> lists(indexes_.size());
    for (const Update& update : updates) {
      lists[raw(column_of(update.key, lists.size()))].push_back(codec.encode(update));
    }
    return lists;
  }

  index::IndexOptions options_;
  std::vector<std::unique_ptr<index::ColumnIndex>> indexes_;
};

}  // namespace freshet::testing
