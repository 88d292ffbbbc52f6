#pragma once

#include <functional>

#include "searchnode/coordinate/scatter.h"

/// A search is planned with the synonyms and rules of the node that takes it, so these must be as fresh as its columns.
namespace freshet::coordinate {

using SideTablesState = cluster::SideTableFollower::State;

/// Empty unless this node's replica has side tables, and answers.
SideTablesState read_side_tables(const cluster::Layout& layout);
/// What `need` demands of the side tables that the request uses. It has no collections if there are none.
replica::Need need_of_side_tables(const parse::Catalog& catalog, const parse::ReadOptions& options,
                                  const replica::Need& need);

/// Calls `done` once the need is met or waiting is of no more use. False if it does not wait.
bool await_side_tables(http::Loop& loop, const cluster::Layout& layout, const replica::Need& need,
                       execute::Budget& budget, std::function<void()> done);
Failure explain_side_tables(const cluster::Layout& layout, const SideTablesState& state, const replica::Need& need,
                            WallTime now);

// For a state that meets the need.

void note_side_tables(const SideTablesState& state, const replica::Need& need, WallTime now, Freshness& freshness);
/// So that a live search runs again when one of their rows changes.
void depend_on_side_tables(const SideTablesState& state, const replica::Need& need, Gathered& result);

}  // namespace freshet::coordinate
