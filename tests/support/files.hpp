#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

// Files for tests, made and read without the code under test.
namespace infall::test {

inline std::string contents(std::filesystem::path const& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// A file of other people's, for the cases that are tagged as needing them.
inline std::string data_file(std::string const& name) {
  char const* const folder = std::getenv("INFALL_TEST_DATA");
  if (folder == nullptr) throw std::runtime_error("INFALL_TEST_DATA is not set");
  return std::filesystem::absolute(folder) / name;
}

/// An empty folder that is removed with the object.
class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "infall-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
  }
  ScratchFolder(ScratchFolder const&) = delete;
  ScratchFolder& operator=(ScratchFolder const&) = delete;
  ScratchFolder(ScratchFolder&&) = delete;
  ScratchFolder& operator=(ScratchFolder&&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string path(std::string const& name = "") const { return path_ + '/' + name; }

  /// Returns the file's path.
  std::string write(std::string const& name, std::string const& bytes) {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  /// The sorted names in the folder or one within it, hidden ones included.
  [[nodiscard]] std::vector<std::string> list(std::string const& inner = "") const {
    std::vector<std::string> names;
    for (auto const& entry : std::filesystem::directory_iterator(path(inner))) {
      names.push_back(entry.path().filename());
    }
    std::sort(names.begin(), names.end());
    return names;
  }

 private:
  std::string path_;
};

/// The bytes of numbers, each of its own type, in the given order.
template <class... Numbers>
std::string packed(std::endian order, Numbers... numbers) {
  std::string bytes;
  auto const append = [&](auto number) {
    auto letters = std::bit_cast<std::array<char, sizeof(number)>>(number);
    if (order != std::endian::native) std::reverse(letters.begin(), letters.end());
    bytes.append(letters.begin(), letters.end());
  };
  (append(numbers), ...);
  return bytes;
}

/// The same as floats (`width` 4) or doubles (8).
template <class... Numbers>
std::string packed_reals(std::endian order, int width, Numbers... numbers) {
  return width == 4 ? packed(order, static_cast<float>(numbers)...)
                    : packed(order, static_cast<double>(numbers)...);
}

using Row4 = std::array<double, 4>;

/// A version 1 .npy file of little-endian doubles in four columns.
inline std::vector<Row4> read_npy_rows(std::filesystem::path const& path) {
  std::string const bytes = contents(path);
  std::size_t const start = bytes.find('\n', 10) + 1;
  std::vector<Row4> rows((bytes.size() - start) / sizeof(Row4));
  std::string const header =
      "{'descr': '<f8', 'fortran_order': False, 'shape': (" + std::to_string(rows.size()) + ", 4)";
  if (bytes.compare(10, header.size(), header) != 0) {
    throw std::runtime_error(path.string() + " does not start with " + header);
  }
  if (!rows.empty()) std::memcpy(rows.data(), &bytes[start], rows.size() * sizeof(Row4));
  return rows;
}

}  // namespace infall::test
