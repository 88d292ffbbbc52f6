#pragma once

#include <string_view>

#include "searchnode/cluster/column_job.h"

namespace freshet::cluster {

inline constexpr std::string_view kColumnPath = "/internal/v1/column";

/// Sends a message to a peer, and keeps count of how that goes. `done` gets the body of a 200. Returns a
/// function that gives the call up.
std::function<void()> call_peer(Reactor& reactor, const Layout& layout, const std::shared_ptr<Peer>& peer,
                                http::Request request, TimePoint deadline,
                                std::function<void(Outcome<std::string>)> done);

/// Has a peer serve the job, and gives up on it at `give_up_at`.
void serve_remotely(Reactor& reactor, const ColumnJob& job, const std::shared_ptr<Peer>& peer, TimePoint give_up_at,
                    OnAnswer done);

// The peer's side of that, for a call that was admitted.

/// The job has no layout if this node lacks its generation. Throws `FormatError`.
ColumnJob read_column_call(const std::string& bytes, const Topology& topology, execute::Capacity& capacity);
void answer_column_call(Reactor& reactor, const ColumnJob& job, std::function<void(std::string)> reply);

}  // namespace freshet::cluster
