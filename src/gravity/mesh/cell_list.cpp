#include "gravity/mesh/cell_list.hpp"

namespace infall {
namespace {

/// The widest lane group.
constexpr int site_padding = 64;

template <class Real>
struct SiteMaker {
  CellGrid<Real> grid;
  Box<double> box;

  INFALL_FUNCTION Quad<Real> operator()(int row) const {
    Quad<double> const body = grid.bodies.position_mass[row];
    auto const at = as<Coordinate<Real>>((wrapped(xyz(body), box) - box.low) * grid.units.length);
    return {std::bit_cast<Real>(at.x), std::bit_cast<Real>(at.y), std::bit_cast<Real>(at.z),
            static_cast<Real>(body.w * grid.units.mass)};
  }
};

template <class Real>
void make_keys(Exec const& exec, SiteMaker<Real> const& site_of, std::uint32_t* keys, int* rows) {
  for_each_index(
      "infall::mesh::keys", exec, site_of.grid.bodies.count, KOKKOS_LAMBDA(int row) {
        Triple<int> const cell = site_of.grid.cell_at(CellGrid<Real>::position_of(site_of(row)));
        keys[row] = site_of.grid.number_of(cell.x, cell.y, cell.z);
        rows[row] = row;
      });
}

template <class Real>
void fill_cells(Exec const& exec, SiteMaker<Real> const& site_of, std::uint32_t const* keys,
                int const* rows, int cell_count) {
  int const count = site_of.grid.bodies.count;
  for_each_index(
      "infall::mesh::fill_cells", exec, count + site_padding, KOKKOS_LAMBDA(int i) {
        CellGrid<Real> const& grid = site_of.grid;
        grid.sites[i] = i < count ? site_of(rows[i]) : Quad<Real>{};
        if (i < count) grid.rows[i] = rows[i];
        if (i > count) return;
        int const last = i < count ? static_cast<int>(keys[i]) : cell_count;
        for (int cell = i > 0 ? static_cast<int>(keys[i - 1]) + 1 : 0; cell <= last; ++cell) {
          grid.starts[cell] = i;
        }
      });
}

template <class Fullest>
int find_fullest(Exec const& exec, ReducePlan<Fullest>& plan, int const* starts, int cell_count) {
  return plan
      .reduce(
          "infall::mesh::fullest_cell", exec, cell_count,
          KOKKOS_LAMBDA(int cell) { return Fullest{starts[cell + 1] - starts[cell]}; })
      .count;
}

}  // namespace

template <class Real>
CellGrid<Real> const& CellList<Real>::build(Exec const& exec, Bodies const& bodies,
                                            CellLayout const& layout, void* scratch) {
  auto const& [box, units, cells, target_layers] = layout;
  int const count = bodies.count;
  int const cell_count = cells.x * cells.y * cells.z;

  Triple<double> const sides = (box.high - box.low) * units.length;
  // A slab's count drifts, so a second size gets room to spare.
  if (count > capacity_ || !sort_) {
    capacity_ =
        sort_ ? count + std::min(count / 8, std::numeric_limits<int>::max() - count) : count;
    sites_.reserve(std::size_t{site_padding} + capacity_);
    rows_.reserve(capacity_);
    sort_.emplace(primitives::SortPlan<std::uint32_t, int>::for_double_buffers(
        capacity_, Execution{.kokkos_instance = &exec}));
  }
  grid_ = {bodies,
           units,
           sides,
           cells,
           {cells.x / sides.x, cells.y / sides.y, cells.z / sides.z},
           target_layers,
           sites_.data(),
           rows_.data(),
           starts_.reserve_with_headroom(cell_count + 1)};

  std::size_t const stride = stride_for(count);
  auto* const words = static_cast<std::uint32_t*>(scratch);
  primitives::DoubleBuffer<std::uint32_t> keys{words, words + stride};
  int* const values = static_cast<int*>(scratch) + 2 * stride;
  primitives::DoubleBuffer<int> rows{values, values + stride};

  SiteMaker<Real> const site_of{grid_, box};
  make_keys(exec, site_of, keys.current, rows.current);
  sort_->sort(keys, rows, count, static_cast<int>(std::bit_width(cell_count - 1U)));
  fill_cells(exec, site_of, keys.current, rows.current, cell_count);
  most_in_cell_ = find_fullest(exec, fullest_, grid_.starts, cell_count);
  return grid_;
}

template class CellList<float>;
template class CellList<double>;

}  // namespace infall
