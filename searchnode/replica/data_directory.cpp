#include "searchnode/replica/data_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <utility>

#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "searchnode/index/checkpoint.h"
#include "searchnode/replica/data_directory.pb.h"
#include "searchnode/replica/record.h"

namespace freshet::replica {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kClusterMagic = "FRESHETD";
constexpr std::string_view kCheckpointMagic = "FRESHETC";
/// A checkpoint is written whole once increments would make it this many times as large as the index is in memory.
constexpr double kMostCheckpointGrowth = 1.25;

std::string encode_directory(const searchdb::Directory& directory) {
  pb::RememberedCluster message;
  message.set_id(directory.identity.id);
  message.set_secret(directory.identity.secret);
  message.set_settings(searchdb::encode_settings(directory.settings));
  for (const searchdb::StoredGeneration& stored : directory.generations) {
    auto& generation = *message.add_generations();
    generation.set_id(raw(stored.generation.id));
    generation.set_columns(stored.generation.columns);
    generation.set_schema(encode_schema(stored.generation.schema));
    generation.set_building(stored.state == searchdb::GenerationState::building);
  }
  for (const searchdb::Member& member : directory.members) {
    if (member.role != searchdb::Role::node || !member.column) continue;
    auto& node = *message.add_nodes();
    node.set_address(member.address);
    node.set_column(raw(*member.column));
    for (const GenerationId id : member.ready) node.add_ready(raw(id));
  }
  return message.SerializeAsString();
}

searchdb::Directory decode_directory(const std::string& bytes) {
  using searchdb::GenerationState;
  pb::RememberedCluster message;
  if (!message.ParseFromString(bytes)) throw FormatError("it is damaged");
  searchdb::Directory directory{.identity = {message.id(), message.secret()}};
  directory.settings = searchdb::decode_settings(message.settings());
  for (const auto& generation : message.generations()) {
    directory.generations.push_back(
        {.generation = {GenerationId{generation.id()}, generation.columns(), decode_schema(generation.schema())},
         .state = generation.building() ? GenerationState::building : GenerationState::current});
  }
  for (const auto& node : message.nodes()) {
    searchdb::Member member{.id = node.address(), .address = node.address(), .column = Column{node.column()}};
    for (const std::uint64_t id : node.ready()) member.ready.push_back(GenerationId{id});
    directory.members.push_back(std::move(member));
  }
  return directory;
}

void require_io(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void sync_file(const fs::path& file) {
  const std::unique_ptr<FILE, int (*)(FILE*)> handle(std::fopen(file.c_str(), "re"), std::fclose);
  require_io(handle && ::fsync(fileno(handle.get())) == 0);
}

bool append_to(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  try {
    std::ofstream out(file, std::ios::binary | std::ios::app);
    require_io(out.is_open());
    write(out);
    out.close();
    require_io(out.good());
    sync_file(file);
    return true;
  } catch (const std::exception& error) {
    log::warn("cannot write {}: {}", file.string(), error.what());
    return false;
  }
}

pb::CheckpointHead read_checkpoint_head(std::istream& in) {
  pb::CheckpointHead head;
  if (!head.ParseFromString(read_record(in, kCheckpointMagic))) throw FormatError("it is damaged");
  return head;
}

}  // namespace

DataDirectory::DataDirectory(fs::path path, Column column) : path_(std::move(path)), column_(column) {
  try {
    if (fs::create_directories(path_)) fs::permissions(path_, fs::perms::owner_all);
    require_io(::access(path_.c_str(), W_OK) == 0);
    descriptor_ = ::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    require_io(descriptor_ >= 0);
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("cannot use --data-dir {}: {}", path_.string(), error.code().message()));
  }
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    ::close(descriptor_);
    throw UsageError(fmt::format("another node uses --data-dir {}; give each node its own", path_.string()));
  }
}

DataDirectory::~DataDirectory() {
  ::close(descriptor_);
}

void DataDirectory::remember(const searchdb::Directory& directory) {
  std::string bytes = encode_directory(directory);
  if (bytes == remembered_) return;
  replace(path_ / "cluster", [&](std::ostream& out) { write_record(out, kClusterMagic, bytes); });
  remembered_ = std::move(bytes);
}

std::optional<searchdb::Directory> DataDirectory::recall() const {
  std::optional<searchdb::Directory> directory;
  read(path_ / "cluster", [&](std::istream& in) { directory = decode_directory(read_record(in, kClusterMagic)); });
  return directory;
}

std::uintmax_t DataDirectory::save_checkpoint(const ReplicaView& served, Epoch epoch, SavedCheckpoint& saved) const {
  const fs::path file = checkpoint_path(served.view.generation().id);
  const index::ColumnState& state = served.view.state();
  const SavedCheckpoint earlier = std::exchange(saved, {});
  std::error_code unknown;
  const bool increment = earlier.baseline && fs::file_size(file, unknown) == earlier.bytes &&
                         static_cast<double>(earlier.bytes + earlier.baseline->new_bytes(state)) <=
                             kMostCheckpointGrowth * static_cast<double>(served.view.memory_bytes());

  pb::CheckpointHead head;
  head.set_watermark(encode_watermark(*served.watermark));
  head.set_epoch(raw(epoch));
  std::uintmax_t bytes = 0;
  const auto write = [&](std::ostream& out) {
    write_record(out, kCheckpointMagic, head.SerializeAsString());
    increment ? earlier.baseline->write_increment(state, out) : index::write_checkpoint(state, out);
    bytes = out.flush().tellp();
  };
  if (!(increment ? append_to(file, write) : replace(file, write))) return 0;
  saved = {std::make_shared<index::CheckpointBaseline>(state), bytes};
  return increment ? bytes - earlier.bytes : bytes;
}

std::optional<ResumePoint> DataDirectory::restore_checkpoint(Replica& replica, SavedCheckpoint& saved) const {
  const fs::path file = checkpoint_path(replica.generation().id);
  std::optional<ResumePoint> point;
  read(file, [&](std::istream& in) {
    pb::CheckpointHead head = read_checkpoint_head(in);
    bool reanalyzed = false;
    index::ColumnState state = index::read_checkpoint(replica.generation(), column_, in, &reanalyzed);
    std::uintmax_t sound_bytes = in.tellg();
    try {
      for (; in.peek() != EOF; sound_bytes = in.tellg()) {
        pb::CheckpointHead later = read_checkpoint_head(in);
        state = index::read_increment(state, in);
        head = std::move(later);
      }
    } catch (const FormatError& error) {  // as a crash leaves it
      log::warn("{} is used only up to byte {}: {}", file.string(), sound_bytes, error.what());
    }
    const Watermark watermark = decode_watermark(head.watermark());
    // With increments added to that file, every start would index its text again.
    if (!reanalyzed) saved = {std::make_shared<index::CheckpointBaseline>(state), sound_bytes};
    point = {state.next, Epoch{head.epoch()}};
    replica.restore(std::make_unique<index::ColumnIndex>(std::move(state), replica.index_options()), watermark,
                    point->epoch);
  });
  return point;
}

void DataDirectory::remove_checkpoint(GenerationId generation) const {
  std::error_code ignored;
  fs::remove(checkpoint_path(generation), ignored);
}

void DataDirectory::keep_only(std::span<const GenerationId> generations) const {
  std::error_code ignored;
  const std::vector<fs::path> files(fs::directory_iterator(path_, ignored), fs::directory_iterator{});
  for (const fs::path& file : files) {
    const fs::path whole = file.extension() == ".partial" ? fs::path(file).replace_extension() : file;
    const bool ours = std::ranges::any_of(generations, [&](GenerationId id) { return whole == checkpoint_path(id); });
    if (whole.extension() != ".checkpoint" || ours) continue;
    if (whole == file) {
      set_aside(file, "it is of another column, generation or cluster");
    } else {
      fs::remove(file, ignored);
    }
  }
}

fs::path DataDirectory::checkpoint_path(GenerationId generation) const {
  return path_ / fmt::format("{}-{}.checkpoint", raw(generation), raw(column_));
}

bool DataDirectory::replace(const fs::path& file, const std::function<void(std::ostream&)>& write) const {
  const fs::path partial = fs::path(file) += ".partial";
  try {
    std::ofstream out(partial, std::ios::binary | std::ios::trunc);
    require_io(out.is_open());
    fs::permissions(partial, fs::perms::owner_read | fs::perms::owner_write);
    write(out);
    out.close();
    require_io(out.good());
    sync_file(partial);
    fs::rename(partial, file);
    require_io(::fsync(descriptor_) == 0);
    return true;
  } catch (const std::exception& error) {
    log::warn("cannot write {}: {}", file.string(), error.what());
    std::error_code ignored;
    fs::remove(partial, ignored);
    return false;
  }
}

void DataDirectory::read(const fs::path& file, const std::function<void(std::istream&)>& parse) const {
  std::ifstream in(file, std::ios::binary);
  if (!in.is_open() && errno == ENOENT) return;
  try {
    require_io(in.is_open());
    parse(in);
  } catch (const std::exception& error) {
    set_aside(file, error.what());
  }
}

// One name for each kind of file, so that what is set aside cannot fill the disk.
void DataDirectory::set_aside(const fs::path& file, std::string_view why) const {
  const fs::path aside = path_ / (file.has_extension() ? "checkpoint.set-aside" : "cluster.set-aside");
  std::error_code ignored;
  fs::rename(file, aside, ignored);
  log::warn("{} is set aside as {}: {}", file.string(), aside.filename().string(), why);
}

}  // namespace freshet::replica
