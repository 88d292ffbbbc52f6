#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>

#include "searchdb/directory.h"
#include "searchnode/replica/replica.h"

namespace freshet::index {
class CheckpointBaseline;
}

namespace freshet::replica {

/// What a checkpoint's file holds, by which the next checkpoint can add only what has changed.
struct SavedCheckpoint {
  std::shared_ptr<const index::CheckpointBaseline> baseline;  ///< null if the next must be written whole
  std::uintmax_t bytes = 0;
};

/// `--data-dir`: a cache from which a node restarts quickly, and without any database. Files are replaced atomically,
/// or appended to. One that cannot be used is set aside, and a failure to write is logged; neither stops the node.
/// Different files may be used from different threads.
class DataDirectory {
 public:
  /// Creates and locks the folder. Throws `UsageError` if it cannot, or another node has it.
  DataDirectory(std::filesystem::path path, Column column);
  ~DataDirectory();
  DataDirectory(const DataDirectory&) = delete;
  DataDirectory& operator=(const DataDirectory&) = delete;

  /// Writes only if the secret, the settings, the generations or the nodes differ from last time.
  void remember(const searchdb::Directory& directory);
  std::optional<searchdb::Directory> recall() const;

  /// Gives the bytes that it wrote: 0 if it failed.
  std::uintmax_t save_checkpoint(const ReplicaView& served, Epoch epoch, SavedCheckpoint& saved) const;
  /// Gives where the replica now stands, if there was a usable checkpoint.
  std::optional<ResumePoint> restore_checkpoint(Replica& replica, SavedCheckpoint& saved) const;
  void remove_checkpoint(GenerationId generation) const;
  /// Sets aside the checkpoints of other columns, generations and clusters.
  void keep_only(std::span<const GenerationId> generations) const;

 private:
  std::filesystem::path checkpoint_path(GenerationId generation) const;
  bool replace(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write) const;
  void read(const std::filesystem::path& file, const std::function<void(std::istream&)>& parse) const;
  void set_aside(const std::filesystem::path& file, std::string_view why) const;

  std::filesystem::path path_;
  Column column_;
  int descriptor_ = -1;  ///< of the folder; it holds the lock
  std::string remembered_;
};

}  // namespace freshet::replica
