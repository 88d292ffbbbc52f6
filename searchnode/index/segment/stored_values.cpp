#include "searchnode/index/segment/stored_values.h"

#include <zstd.h>

#include <cstring>
#include <memory>

namespace freshet::index {
namespace {

constexpr char kIsArray = 1;  ///< the content is each element's length, in four bytes, and the element
constexpr char kIsCompressed = 2;
constexpr std::size_t kCompressFromBytes = 512;

void compress_entry(std::string& entry) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  std::string packed(entry.size(), static_cast<char>(entry[0] | kIsCompressed));
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), &packed[1], packed.size() - 1, &entry[1], entry.size() - 1, 1);
  if (ZSTD_isError(size) == 0) {  // else it would have grown
    entry.assign(packed, 0, size + 1);
  }
}

std::string decompress_content(std::string_view packed) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string content(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  const std::size_t size =
      ZSTD_decompressDCtx(context.get(), content.data(), content.size(), packed.data(), packed.size());
  invariant(size == content.size(), "a stored value decompresses");
  return content;
}

void write_entry(const Value& value, std::string& entry) {
  entry.clear();
  if (const auto* string = std::get_if<std::string>(&value)) {
    entry.append(1, '\0').append(*string);
  } else if (const auto* elements = std::get_if<std::vector<std::string>>(&value)) {
    entry.push_back(kIsArray);
    for (const std::string& element : *elements) {
      const std::uint32_t size = element.size();
      entry.append(reinterpret_cast<const char*>(&size), sizeof size).append(element);
    }
  }
  if (entry.size() >= kCompressFromBytes) {
    compress_entry(entry);
  }
}

std::vector<std::string> read_elements(std::string_view content) {
  std::vector<std::string> elements;
  while (!content.empty()) {
    std::uint32_t size = 0;
    content.copy(reinterpret_cast<char*>(&size), sizeof size);
    elements.emplace_back(content.substr(sizeof size, size));
    content = content.substr(sizeof size + size);
  }
  return elements;
}

}  // namespace

StoredValues::StoredValues(ValuesByDoc values) {
  std::string entry;
  for (const Value* value : values) {
    write_entry(*value, entry);
    entries_.push_back(entry);
  }
  entries_.shrink_to_fit();
}

StoredValues::StoredValues(std::span<const StoredValues* const> sources, const DocMap& map) {
  std::size_t bytes = 0;
  for (const auto [source, doc] : map.origins) {
    bytes += sources[source]->entries_[doc].size();
  }
  entries_.reserve(bytes);
  for (const auto [source, doc] : map.origins) {
    entries_.push_back(sources[source]->entries_[doc]);
  }
  entries_.shrink_to_fit();
}

Value StoredValues::operator[](DocId doc) const {
  const std::string_view entry = entries_[doc];
  if (entry.empty()) {
    return {};
  }
  std::string content =
      (entry[0] & kIsCompressed) != 0 ? decompress_content(entry.substr(1)) : std::string(entry.substr(1));
  return (entry[0] & kIsArray) != 0 ? Value(read_elements(content)) : Value(std::move(content));
}

void StoredValues::restore(ArchiveReader& in, DocId documents) {
  entries_.restore(in);
  in.require(entries_.size() == documents, "a stored field has the wrong size");
}

}  // namespace freshet::index
