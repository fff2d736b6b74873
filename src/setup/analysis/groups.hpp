#pragma once

#include "analysis/groups.hpp"
#include "setup/analysis/snapshot.hpp"

namespace infall::setup {

/// The same on all ranks, but for the membership.
struct FoundGroups {
  analysis::Catalogue catalogue;
  analysis::GroupOptions options;
  analysis::Census census;
  Snapshot description;  ///< Without particles.

  /// Refers to this.
  [[nodiscard]] io::Results results() const;
};

void check_grouping(GroupingSettings const& settings);
/// Refuses settings that need what this snapshot lacks.
void check_grouping(GroupingSettings const& settings, Snapshot const& description,
                    std::string_view name);

/// Collective, each rank with its share of the particles.
FoundGroups groups_of(Snapshot snapshot, GroupsSettings const& given, bool with_membership,
                      Communicator const& ranks, Notes& notes);
/// Likewise without the membership, for settings that have been checked and a description that
/// states all about gravity.
FoundGroups groups_of(analysis::Matter const& matter, Snapshot const& description,
                      GroupingSettings const& settings, Notes& notes);

}  // namespace infall::setup
