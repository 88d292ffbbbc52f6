#include "searchnode/index/checkpoint.h"

#include <fmt/core.h>

#include <istream>

#include "common/schema/keyword.h"
#include "searchnode/analysis/analyzer.h"

namespace freshet::index {
namespace {

constexpr std::array<char, 8> kCheckpointMagic{'F', 'R', 'E', 'S', 'H', 'I', 'D', 'X'};
constexpr std::uint32_t kCheckpointVersion = 1;

/// The same in every version, so that any build can tell which it has before it.
struct CheckpointPreamble {
  std::array<char, 8> magic = kCheckpointMagic;
  std::uint32_t version = kCheckpointVersion;
};

struct CheckpointHeader {
  GenerationId generation{};
  Sequence next{};
  std::uint64_t layout = 0;
  Column column{};
  std::uint32_t analysis = 0;
};

/// A hash of all in the schema that decides how the segments are to be read.
std::uint64_t layout_of(const Schema& schema) {
  std::string layout;
  for (const Collection& collection : schema.collections) {
    for (const Field& field : collection.fields) {
      layout += fmt::format("{} {:d} {},", raw(field.type), field.array, field.language);
      if (field.is_normalized()) {
        layout += fmt::format("{:d} {} {},", field.fold, field.collation, normalization_version());
      }
    }
    layout += ';';
  }
  return StringTable::hash(layout);
}

void require_same(std::string_view what, std::uint64_t found, std::uint64_t wanted) {
  if (found != wanted) {
    throw FormatError(fmt::format("the checkpoint is of {} {}, not {}", what, found, wanted));
  }
}

}  // namespace

void write_checkpoint(const ColumnState& state, std::ostream& out) {
  ArchiveWriter archive(out);
  archive.value(CheckpointPreamble{});
  archive.value(CheckpointHeader{state.generation->id, state.next, layout_of(state.generation->schema), state.column,
                                 analysis::analysis_version()});
  for (const Shared<CollectionState>& collection : state.collections) {
    archive.value<std::uint32_t>(collection->segments.size());
    for (const Shared<Segment>& segment : collection->segments) {
      segment->save(archive);
    }
  }
}

ColumnState read_checkpoint(Generation generation, Column column, std::istream& in) {
  ColumnState state(std::move(generation), column);
  const Schema& schema = state.generation->schema;
  ArchiveReader archive(in);
  const auto preamble = archive.value<CheckpointPreamble>();
  archive.require(preamble.magic == kCheckpointMagic, "it does not begin as a checkpoint does");
  require_same("format version", preamble.version, kCheckpointVersion);
  const auto header = archive.value<CheckpointHeader>();
  require_same("generation", raw(header.generation), raw(state.generation->id));
  require_same("column", raw(header.column), raw(column));
  require_same("field layout", header.layout, layout_of(schema));
  require_same("text analysis", header.analysis, analysis::analysis_version());

  state.next = header.next;
  for (CollectionIndex index = 0; index < schema.collections.size(); ++index) {
    CollectionState& collection = state.collections[index].edit();
    collection.unchanged_since = collection.text_unchanged_since = state.next;
    for (auto left = archive.value<std::uint32_t>(); left > 0; --left) {
      collection.segments.emplace_back().edit().restore(archive, schema.collections[index]);
    }
  }
  return state;
}

}  // namespace freshet::index
