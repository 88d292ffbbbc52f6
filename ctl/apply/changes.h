#pragma once

#include <string>
#include <vector>

#include "common/config/config.h"
#include "feeder/capture/source/definition.h"
#include "searchdb/settings.h"

/// What `freshetctl apply` finds to differ, and what it will do about that, a line for each thing.
namespace freshet::ctl {

std::vector<std::string> collection_changes(const capture::Definition& from, const capture::Definition& to);
/// Of `[keys]` and `[http]`. It names no secret.
std::vector<std::string> access_changes(const searchdb::Settings& from, const Config& to);

}  // namespace freshet::ctl
