#include "io/hdf5/xdmf.hpp"

#include <fmt/format.h>

#include <bit>

#include "io/file/files_read.hpp"

namespace infall::io {
namespace {

constexpr std::string_view xdmf_opening = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
 <Domain>
  <Grid Name="Particles" GridType="Collection" CollectionType="Spatial">
   <Time Value=")";

/// The bytes of the character that starts the text, if it is UTF-8 that XML allows. Else 0.
std::size_t xml_character_bytes(std::string_view text) {
  auto const lead = static_cast<unsigned char>(text.front());
  std::size_t const bytes = std::countl_one(lead);
  if (bytes == 0) return lead >= ' ' ? 1 : 0;
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return 0;
  char32_t code = lead & (0x7fU >> bytes);
  for (unsigned char const next : text.substr(1, bytes - 1)) {
    if (std::countl_one(next) != 1) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  constexpr std::array<char32_t, 3> least{0x80, 0x800, 0x10000};
  bool const is_excluded = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code >= least[bytes - 2] && code <= 0x10ffff && !is_excluded ? bytes : 0;
}

/// A byte that is not UTF-8 is taken as Latin-1. XML has no way to write most control characters.
std::string xml_escaped(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    auto const first = static_cast<unsigned char>(text.front());
    std::size_t const bytes = xml_character_bytes(text);
    bool const is_markup = text.substr(0, 1).find_first_of("&<>\"'\t\n\r") == 0;
    if (is_markup || (first >= 0x80 && bytes == 0)) {
      escaped += fmt::format("&#{};", int{first});
    } else {
      escaped += bytes == 0 ? "&#65533;" : text.substr(0, bytes);
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return escaped;
}

std::string data_item(std::string const& file, DatasetShape const& dataset) {
  constexpr std::array number_types{"Float", "Float", "Int", "UInt"};
  return fmt::format(
      R"(<DataItem Format="HDF" Dimensions="{}{}" NumberType="{}" Precision="{}">{}:/PartType{}/{}</DataItem>)",
      dataset.rows, dataset.columns == 1 ? "" : fmt::format(" {}", dataset.columns),
      number_types.at(static_cast<std::size_t>(dataset.kind)),
      dataset.kind == NumberKind::float32 ? 4 : 8, file, dataset.type, xml_escaped(dataset.name));
}

}  // namespace

std::filesystem::path xdmf_path(std::filesystem::path snapshot) {
  if (snapshot.extension() == ".hdf5" || snapshot.extension() == ".h5")
    snapshot.replace_extension();
  return snapshot += ".xdmf";
}

bool is_own_xdmf(std::filesystem::path const& path) {
  return peek(path, xdmf_opening.size()) == xdmf_opening;
}

std::string xdmf_text(std::filesystem::path const& snapshot, double time,
                      std::span<DatasetShape const> datasets) {
  std::string const file = xml_escaped(snapshot.filename().string());
  std::string text = fmt::format("{}{}\"/>\n", xdmf_opening, time);
  for (std::size_t k = 0; k < datasets.size(); ++k) {
    DatasetShape const& dataset = datasets[k];
    if (k == 0 || datasets[k - 1].type != dataset.type) {
      text += fmt::format(R"(   <Grid Name="PartType{}" GridType="Uniform">
    <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1"/>
    <Geometry GeometryType="XYZ">{}</Geometry>
)",
                          dataset.type, dataset.rows, data_item(file, dataset));
    } else if (dataset.columns == 1 || dataset.columns == 3) {
      text +=
          fmt::format(R"(    <Attribute Name="{}" AttributeType="{}" Center="Node">{}</Attribute>
)",
                      xml_escaped(dataset.name), dataset.columns == 1 ? "Scalar" : "Vector",
                      data_item(file, dataset));
    }
    if (k + 1 == datasets.size() || datasets[k + 1].type != dataset.type) text += "   </Grid>\n";
  }
  return text + "  </Grid>\n </Domain>\n</Xdmf>\n";
}

}  // namespace infall::io
