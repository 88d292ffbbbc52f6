#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/config/config.h"
#include "common/migration/schema_part.h"
#include "ctl/setup/watch_rules.h"
#include "feeder/capture/source/definition.h"
#include "feeder/capture/state/pairing.h"
#include "searchdb/generations.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {

struct InstallationOptions {
  std::vector<std::string> grant;  ///< roles that run the processes, and own nothing
  bool allow_publication = false;  ///< make tables although a publication takes in all of them
};

/// A config, checked against the primary, beside what the two databases hold. Only one exists for a primary at a time:
/// a second waits. The config must outlive it.
class Installation {
 public:
  /// Throws `UsageError` for a config that cannot work, or databases of a newer release.
  explicit Installation(const Config& config, InstallationOptions options = {});

  /// Throws `UsageError` if the primary feeds another search DB, or the search DB is fed by another primary.
  void require_paired();

  /// The current generation, then the one that is being built, as far as they exist.
  std::vector<searchdb::StoredGeneration> generations();
  bool matches_config(const searchdb::StoredGeneration& stored) const { return stored.definition == encoded_; }
  const capture::Definition& definition() const { return definition_; }
  bool is_paired();
  const std::vector<WatchRules>& watch_rules() const { return watch_rules_; }

  /// What is due in each database, for the config and the generations that are still fed.
  std::vector<migration::Step> primary_steps();
  std::vector<migration::Step> search_steps();
  /// Why the steps that are due would halt the application's logical replication, and what to do; empty if they would
  /// not.
  std::string publication_obstacle(const std::vector<migration::Step>& primary_steps);
  /// Applies both, printing each step, and returns how many there were. Throws `UsageError` for that obstacle.
  std::size_t migrate(Duration patience);

  /// Has the feeder build the config's collections: as the current generation if there is none, else as the next.
  GenerationId add_generation(GenerationId id = searchdb::new_generation_id());
  /// Gives the config's weights, boosts and synonyms to a generation that differs in nothing else.
  void change_settings(GenerationId id) { searchdb::change_settings(search_, id, definition_.schema, encoded_); }
  /// Records in the primary which search DB it feeds, and that one's newest generation.
  void record_pairing();

  pg::Connection& search() { return search_; }

 private:
  capture::Pairing our_pairing();

  const Config& config_;
  const InstallationOptions options_;
  pg::Connection primary_;
  pg::Connection reading_;  ///< set up as a feeder's is, which DDL and the worker's queries should not be
  pg::Connection search_;
  capture::Definition definition_;
  std::vector<WatchRules> watch_rules_;
  std::string encoded_;
  searchdb::Rows search_rows_ = searchdb::Rows::keep;
};

}  // namespace freshet::ctl
