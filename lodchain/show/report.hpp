#pragma once

#include <set>
#include <span>

#include "lodchain/chain.hpp"

namespace lodchain {

// What schemas/lod-report.schema.json describes. The levels need their shapes or remade models, and `files` has a name
// for each. Those in `unwritten` are left out.
std::string report_json(const Model& model, std::span<const Level> chain, std::string_view source_file,
                        std::span<const std::string> files, const std::set<size_t>& unwritten = {});

// Whether it is a report as release 0.1.1 wrote them, without a mark.
bool is_unmarked_report(std::string text);

}  // namespace lodchain
