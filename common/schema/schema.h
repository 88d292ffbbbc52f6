#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/ids.h"

namespace freshet {

/// The numbers of these enums are stored: add to them, never reorder them.
enum class FieldType {
  text,
  keyword,
  path,
  integer,
  decimal,
  floating,
  boolean,
  timestamp,
  geo,
  attributes,
  json,
  vector
};
enum class KeyType { integer, text, uuid };
enum class Metric { cosine, dot, l2 };

/// The name that the config uses.
std::string_view name_of(FieldType type);

/// A position in `Collection::fields`.
using FieldIndex = std::uint32_t;
/// A position in `Schema::collections`.
using CollectionIndex = std::uint32_t;

inline constexpr std::size_t kMaxFields = 256;
inline constexpr std::size_t kMaxCollections = 256;

struct Field {
  std::string name;
  FieldType type = FieldType::text;
  double weight = 1;        ///< text, searchable
  std::string language;     ///< text, searchable: see language.h; the collection's where the field names none
  int scale = 0;            ///< decimal: digits after the point
  bool array = false;       ///< keyword, path: the source column is an array; known once the primary was asked
  bool fold = false;        ///< keyword: spellings that differ in case, Unicode form or white space are one value
  std::string collation;    ///< keyword: the language tag of ICU's order; empty: by bytes
  bool ltree = false;       ///< path: the source column is an `ltree`; known once the primary was asked
  bool html = false;        ///< text: only what a browser would show is searched
  bool infix = false;       ///< text, searchable: a query may be any part of a word
  bool searchable = false;  ///< keyword, path, attributes: `q` also looks at the words of its values

  // For a vector; see vector.h.
  std::uint32_t dimensions = 0;
  Metric metric = Metric::cosine;
  bool quantize = false;          ///< a byte for each dimension, and not a float
  std::string embedder;           ///< its name in the config, if it embeds queries for this field
  std::string model;              ///< the embedder's, when the field was made
  std::string document_prefix;    ///< likewise
  std::vector<std::string> from;  ///< the fields whose text is embedded; none: the vector comes from a column

  /// Whether `q` can search it.
  bool has_terms() const { return type == FieldType::text || searchable; }
  /// See keyword.h.
  bool is_normalized() const { return fold || !collation.empty(); }
  bool operator==(const Field&) const = default;
};

/// What a node must know of a collection. Where its rows come from is in `CollectionSource`.
struct Collection {
  std::string name;
  std::vector<KeyType> key;  ///< known once the primary was asked
  std::vector<Field> fields;
  std::optional<FieldIndex> expires;  ///< a timestamp field
  std::string boost;                  ///< an expression over fields, or empty
  std::vector<std::vector<std::string>> synonyms;
  std::optional<FieldIndex> distinct;  ///< an integer or a keyword, whose equal values make one hit
  double semantic = 0;                 ///< how much meaning counts beside words, unless a search says

  std::optional<FieldIndex> find_field(std::string_view field) const;
  bool operator==(const Collection&) const = default;
};

struct Schema {
  std::vector<Collection> collections;

  std::optional<CollectionIndex> find_collection(std::string_view name) const;
  bool operator==(const Schema&) const = default;
};

/// All that fixes the meaning of a log. A change of anything but the settings (settings.h) makes a new generation.
struct Generation {
  GenerationId id{};
  std::uint32_t columns = 1;
  Schema schema;
};

/// The stored form, a `pb.Schema`. Decoding throws `FormatError`.
std::string encode_schema(const Schema& schema);
Schema decode_schema(std::string_view bytes);

}  // namespace freshet
