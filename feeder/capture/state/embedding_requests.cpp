#include "feeder/capture/state/embedding_requests.h"

#include <fmt/format.h>

#include <span>

#include "common/config/embedder_config.h"

namespace freshet::capture {

void EmbeddingRequests::add(const Document& document, bool urgent) {
  for (const auto& [field, text] : document.unembedded) {
    Unsaved& unsaved = unsaved_[{field, urgent}];
    for (const std::string& part : key_parts(collection_.key, document.key)) unsaved.key_parts.add(part);
    const std::span bytes(reinterpret_cast<const unsigned char*>(text.data()), text.size());
    unsaved.texts.add(fmt::format("\\x{:02x}", fmt::join(bytes, "")));
  }
}

void EmbeddingRequests::save() {
  for (const auto& [kind, unsaved] : unsaved_) {
    const Field& field = collection_.fields[kind.first];
    connection_.exec_prepared(
        "select freshet.request_embeddings($1, $2, $3, $4, $5, $6, $7, $8)",
        {embedder_consumer(field.embedder), collection_.name + "." + field.name, field.model, field.dimensions,
         raw(watch_), kind.second, unsaved.key_parts.str(), unsaved.texts.str()});
  }
  unsaved_.clear();
}

}  // namespace freshet::capture
