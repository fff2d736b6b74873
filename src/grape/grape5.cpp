#include <g5lib.h>

#include <optional>

#include "grape/board.hpp"
#include "grape/devices.hpp"

namespace infall::grape::g5 {
namespace {

constexpr int pipes = 16384;

// They differ, so that no pair is left out.
constexpr int source_id = 0;
constexpr int target_id = 1;

struct State {
  Board board{hermite::Derivative::acceleration, hermite::Arithmetic::single};
  double potential_sign = is_switched("INFALL_G5_POTENTIAL", "negative", "positive") ? -1 : 1;
};

// These may be set before opening, and outlast closing.
std::optional<int> source_count;
std::optional<double> softening2;

State& state() { return Opened<State>::get("g5_open"); }

void open(Devices const& devices) {
  devices.open();
  Opened<State>::open();
}

void set_sources(int address, int nj, double const (*x)[3], double const* masses) {
  Board& board = state().board;
  int const first = checked("the address", address, hermite::DerivativeSum::slot_limit);
  int const end = first + checked("nj", nj, hermite::DerivativeSum::slot_limit - first);
  for (int slot = first; slot < end; ++slot) {
    board.set_source(slot, {.position = load(x[slot]), .mass = masses[slot], .id = source_id});
  }
}

void start(int ni, double const (*x)[3]) {
  Board& board = state().board;
  if (!source_count) throw InputError("the number of sources is not set; call g5_set_n");
  if (!softening2) throw InputError("the softening is not set; call g5_set_eps_to_all");
  board.start(ni, *source_count, *softening2,
              [&](int i) { return hermite::Target{.position = load(x[i]), .id = target_id}; });
}

void finish(int ni, double (*a)[3], double* phi) {
  auto const results = state().board.finish(ni);
  for (int i = 0; i < ni; ++i) {
    store(results[i].acceleration, a[i]);
    phi[i] = state().potential_sign * results[i].potential;
  }
}

}  // namespace
}  // namespace infall::grape::g5

namespace grape = infall::grape;
namespace g5 = infall::grape::g5;

void g5_open() {
  grape::or_exit(__func__, [] { g5::open(grape::Devices::configured()); });
}

int g5_open_special(int ndev, int* list) {
  grape::or_exit(__func__, [&] { g5::open({ndev, list}); });
  return 0;
}

void g5_close() { grape::Opened<g5::State>::close(); }

void g5_set_xmj(int address, int nj, double xj[][3], double mj[]) {
  grape::or_exit(__func__, [&] { g5::set_sources(address, nj, xj, mj); });
}

void g5_set_jp(int address, int nj, double mj[], double xj[][3]) {
  grape::or_exit(__func__, [&] { g5::set_sources(address, nj, xj, mj); });
}

void g5_set_n(int nj) { g5::source_count = nj; }
void g5_set_eps_to_all(double eps) { g5::softening2 = eps * eps; }
void g5_set_eps2_to_all(double eps2) { g5::softening2 = eps2; }

void g5_set_xi(int ni, double xi[][3]) {
  grape::or_exit(__func__, [&] { g5::start(ni, xi); });
}

void g5_get_force(int ni, double a[][3], double phi[]) {
  grape::or_exit(__func__, [&] { g5::finish(ni, a, phi); });
}

void g5_calculate_force_on_x(double xi[][3], double a[][3], double phi[], int ni) {
  grape::or_exit(__func__, [&] {
    g5::start(ni, xi);
    g5::finish(ni, a, phi);
  });
}

int g5_get_number_of_pipelines() { return g5::pipes; }
int g5_get_jmemsize() { return infall::hermite::DerivativeSum::slot_limit; }

// These served the original hardware.
void g5_run() {}
void g5_set_range(double, double, double) {}
int g5_get_number_of_real_pipelines() { return 1; }
int g5_get_pcibus_freq() { return 1; }
