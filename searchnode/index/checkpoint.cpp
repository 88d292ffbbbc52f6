#include "searchnode/index/checkpoint.h"

#include <fmt/core.h>

#include <istream>

#include "common/runtime/log.h"
#include "common/schema/keyword.h"
#include "searchnode/analysis/language.h"

namespace freshet::index {
namespace {

constexpr std::array<char, 8> kCheckpointMagic{'F', 'R', 'E', 'S', 'H', 'I', 'D', 'X'};
constexpr std::array<char, 8> kIncrementMagic{'F', 'R', 'E', 'S', 'H', 'I', 'N', 'C'};
constexpr std::uint32_t kCheckpointVersion = 1;
/// In an increment, this stands for a segment's earlier place if it had none.
constexpr std::uint32_t kNewSegment = UINT32_MAX;

/// The same in every version, so that any build can tell which it has before it.
struct CheckpointPreamble {
  std::array<char, 8> magic{};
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
      if (field.type == FieldType::vector) {
        layout += fmt::format("{} {} {:d},", field.dimensions, raw(field.metric), field.quantize);
      }
      if (field.is_normalized()) {
        layout += fmt::format("{:d} {} {},", field.fold, field.collation, normalization_version());
      }
    }
    layout += ';';
  }
  return StringTable::hash(layout);
}

std::uint32_t analysis_of(const Schema& schema) {
  return static_cast<std::uint32_t>(StringTable::hash(analysis::analysis_version(schema)));
}

void require_same(std::string_view what, std::uint64_t found, std::uint64_t wanted) {
  if (found != wanted) {
    throw FormatError(fmt::format("the checkpoint is of {} {}, not {}", what, found, wanted));
  }
}

void write_head(const std::array<char, 8>& magic, const ColumnState& state, ArchiveWriter& archive) {
  archive.value(CheckpointPreamble{magic});
  archive.value(CheckpointHeader{state.generation->id, state.next, layout_of(state.generation->schema), state.column,
                                 analysis_of(state.generation->schema)});
}

/// Fills the collections of `state`, from an increment if there is an `earlier` state. Returns whether its text had to
/// be indexed again.
bool read_index(const ColumnState* earlier, ColumnState& state, std::istream& in) {
  const Schema& schema = state.generation->schema;
  ArchiveReader archive(in);
  const auto preamble = archive.value<CheckpointPreamble>();
  archive.require(preamble.magic == (earlier != nullptr ? kIncrementMagic : kCheckpointMagic),
                  "it does not begin as a checkpoint does");
  require_same("format version", preamble.version, kCheckpointVersion);
  const auto header = archive.value<CheckpointHeader>();
  require_same("generation", raw(header.generation), raw(state.generation->id));
  require_same("column", raw(header.column), raw(state.column));
  require_same("field layout", header.layout, layout_of(schema));
  const bool reanalyze = header.analysis != analysis_of(schema);
  if (reanalyze && earlier == nullptr)
    log::info("the checkpoint is of another text analysis, so its text is indexed again");
  archive.require(earlier == nullptr || archive.value<Sequence>() == earlier->next, "an increment is missing");

  state.next = header.next;
  for (CollectionIndex index = 0; index < schema.collections.size(); ++index) {
    CollectionState collection{.unchanged_since = state.next, .text_unchanged_since = state.next};
    for (auto left = archive.value<std::uint32_t>(); left > 0; --left) {
      const std::uint32_t place = earlier != nullptr ? archive.value<std::uint32_t>() : kNewSegment;
      if (place != kNewSegment) {
        const std::vector<Shared<Segment>>& known = earlier->collections[index]->segments;
        archive.require(place < known.size(), "an increment changes an unknown segment");
        SegmentBaseline::restore_changes(collection.segments.emplace_back(known[place]).edit(), archive);
        continue;
      }
      Segment& segment = collection.segments.emplace_back().edit();
      segment.restore(archive, schema.collections[index]);
      if (reanalyze) segment.reanalyze();
    }
    state.collections[index] = Shared(std::move(collection));
  }
  return reanalyze;
}

}  // namespace

void write_checkpoint(const ColumnState& state, std::ostream& out) {
  ArchiveWriter archive(out);
  write_head(kCheckpointMagic, state, archive);
  for (const Shared<CollectionState>& collection : state.collections) {
    archive.value<std::uint32_t>(collection->segments.size());
    for (const Shared<Segment>& segment : collection->segments) {
      segment->save(archive);
    }
  }
}

ColumnState read_checkpoint(Generation generation, Column column, std::istream& in, bool* reanalyzed) {
  ColumnState state(std::move(generation), column);
  const bool again = read_index(nullptr, state, in);
  if (reanalyzed != nullptr) *reanalyzed = again;
  return state;
}

CheckpointBaseline::CheckpointBaseline(const ColumnState& state) : next_(state.next) {
  for (const Shared<CollectionState>& collection : state.collections) {
    std::uint32_t place = 0;
    for (const Shared<Segment>& segment : collection->segments) {
      segments_.emplace(segment->id(), Known{place++, SegmentBaseline(*segment)});
    }
  }
}

std::size_t CheckpointBaseline::new_bytes(const ColumnState& state) const {
  std::size_t sum = 0;
  for (const Shared<CollectionState>& collection : state.collections) {
    for (const Shared<Segment>& segment : collection->segments) {
      sum += segments_.contains(segment->id()) ? 0 : segment->memory_bytes();
    }
  }
  return sum;
}

void CheckpointBaseline::write_increment(const ColumnState& state, std::ostream& out) const {
  ArchiveWriter archive(out);
  write_head(kIncrementMagic, state, archive);
  archive.value(next_);
  for (const Shared<CollectionState>& collection : state.collections) {
    archive.value<std::uint32_t>(collection->segments.size());
    for (const Shared<Segment>& segment : collection->segments) {
      if (const auto known = segments_.find(segment->id()); known != segments_.end()) {
        archive.value(known->second.place);
        known->second.baseline.save_changes(*segment, archive);
      } else {
        archive.value(kNewSegment);
        segment->save(archive);
      }
    }
  }
}

ColumnState read_increment(const ColumnState& earlier, std::istream& in) {
  ColumnState state = earlier;
  read_index(&earlier, state, in);
  return state;
}

}  // namespace freshet::index
