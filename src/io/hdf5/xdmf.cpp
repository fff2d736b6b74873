#include "io/hdf5/xdmf.hpp"

#include <fmt/format.h>

namespace infall::io {
namespace {

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (char const letter : text) {
    bool const is_markup = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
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

std::string xdmf_text(std::filesystem::path const& snapshot, double time,
                      std::span<DatasetShape const> datasets) {
  std::string const file = xml_escaped(snapshot.filename().string());
  std::string text = fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
 <Domain>
  <Grid Name="Particles" GridType="Collection" CollectionType="Spatial">
   <Time Value="{}"/>
)",
                                 time);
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
