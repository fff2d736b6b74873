#pragma once

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace infall::test {

/// A file handled through HDF5's own interface, as another program would.
class ForeignFile {
 public:
  explicit ForeignFile(std::string const& path)
      : id_(std::filesystem::exists(path)
                ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                : H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT)) {}
  ForeignFile(ForeignFile const&) = delete;
  ForeignFile& operator=(ForeignFile const&) = delete;
  ForeignFile(ForeignFile&&) = delete;
  ForeignFile& operator=(ForeignFile&&) = delete;
  ~ForeignFile() { H5Fclose(id_); }

  void set(char const* group, char const* name, std::vector<double> const& values,
           hid_t stored = H5T_NATIVE_DOUBLE) const {
    hid_t const owner = open_group(group);
    if (H5Aexists(owner, name) > 0) H5Adelete(owner, name);
    hsize_t const size = values.size();
    hid_t const space = H5Screate_simple(1, &size, nullptr);
    hid_t const attribute = H5Acreate2(owner, name, stored, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, H5T_NATIVE_DOUBLE, values.data());
    for (hid_t const id : {attribute, space, owner}) H5Idec_ref(id);
  }

  /// Of fixed length, as SWIFT and GADGET-4 write it.
  void set_text(char const* group, char const* name, std::string const& text) const {
    hid_t const owner = open_group(group);
    hid_t const type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, text.size() + 1);
    hid_t const space = H5Screate(H5S_SCALAR);
    hid_t const attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, text.c_str());
    for (hid_t const id : {attribute, space, type, owner}) H5Idec_ref(id);
  }

  [[nodiscard]] bool has(char const* group, char const* name) const {
    return H5Aexists_by_name(id_, group, name, H5P_DEFAULT) > 0;
  }

  /// With no values, the dataset is declared but never written.
  void add(char const* group, char const* name, std::vector<hsize_t> const& shape,
           std::vector<double> const& values, hid_t stored = H5T_IEEE_F32BE) const {
    hid_t const owner = open_group(group);
    hid_t const space = H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr);
    hid_t const set = H5Dcreate2(owner, name, stored, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (!values.empty()) {
      H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    }
    for (hid_t const id : {set, space, owner}) H5Idec_ref(id);
  }

  /// A virtual dataset of `rows` from the one of that name in each of `parts`, and `gap` more.
  void add_virtual(char const* group, char const* name, std::vector<std::string> const& parts,
                   hsize_t gap = 0, hsize_t rows = 2) const {
    std::vector<hsize_t> const shape{rows * parts.size() + gap, 3};
    std::vector<hsize_t> const part_shape{rows, 3};
    hid_t const space = H5Screate_simple(2, shape.data(), nullptr);
    hid_t const part_space = H5Screate_simple(2, part_shape.data(), nullptr);
    hid_t const creation = H5Pcreate(H5P_DATASET_CREATE);
    for (hsize_t k = 0; k < parts.size(); ++k) {
      std::vector<hsize_t> const start{rows * k, 0};
      H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, part_shape.data(), nullptr);
      H5Pset_virtual(creation, space, parts[k].c_str(), (group + ("/" + std::string(name))).c_str(),
                     part_space);
    }
    hid_t const owner = open_group(group);
    hid_t const set =
        H5Dcreate2(owner, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    for (hid_t const id : {set, owner, creation, part_space, space}) H5Idec_ref(id);
  }

  [[nodiscard]] std::vector<double> attribute(char const* group, char const* name,
                                              std::size_t count) const {
    std::vector<double> values(count);
    hid_t const attribute = H5Aopen_by_name(id_, group, name, H5P_DEFAULT, H5P_DEFAULT);
    REQUIRE(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) >= 0);
    H5Aclose(attribute);
    return values;
  }

  [[nodiscard]] std::vector<double> dataset(char const* name, std::size_t count) const {
    std::vector<double> values(count);
    hid_t const set = H5Dopen2(id_, name, H5P_DEFAULT);
    REQUIRE(H5Dget_storage_size(set) == 8 * count);
    H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    H5Dclose(set);
    return values;
  }

 private:
  [[nodiscard]] hid_t open_group(char const* name) const {
    if (H5Lexists(id_, name, H5P_DEFAULT) > 0) return H5Gopen2(id_, name, H5P_DEFAULT);
    return H5Gcreate2(id_, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  }

  hid_t id_;
};

}  // namespace infall::test
