// A client may define the by-value names itself, and call the Fortran names from them. So neither
// set calls the other.

#include <g6lib.h>

#include <optional>

#include "core/device_choice.hpp"
#include "grape/board.hpp"
#include "grape/devices.hpp"

namespace infall::grape::g6 {
namespace {

/// Enough to fill a GPU. ph4 counts npipes x nj in 32 bits.
constexpr int pipes = 1024;

/// Like a GRAPE-6, it sums over sources at the time that was last set, whenever they were stored.
struct State {
  Board board{hermite::Derivative::jerk,
              is_switched("INFALL_G6_PRECISION", "double-single", "double")
                  ? hermite::Arithmetic::double_
                  : hermite::Arithmetic::double_single};
  std::optional<double> time;
  bool is_predicted = false;

  void predict() {
    if (time && !std::exchange(is_predicted, true)) board.predict(*time);
  }
};

State& state() { return Opened<State>::get("g6_open"); }

int open(int board) {
  return or_exit("g6_open", [&] {
    Devices::configured().open(board);
    Opened<State>::open();
    return 0;
  });
}

int close() {
  Opened<State>::close();
  return 0;
}

int set_time(double time) {
  return or_exit("g6_set_ti", [&] {
    if (std::exchange(state().time, time) != time) state().is_predicted = false;
    return 0;
  });
}

int set_source(int address, int index, double time, double mass, double const* j6, double const* a2,
               double const* v, double const* x) {
  return or_exit("g6_set_j_particle", [&] {
    state().board.set_source(address, {.position = load(x),
                                       .velocity = load(v),
                                       .acceleration = load(a2, 2),
                                       .jerk = load(j6, 6),
                                       .time = time,
                                       .mass = mass,
                                       .id = index});
    state().is_predicted = false;
    return 0;
  });
}

void first_half(int nj, int ni, int const* index, double const (*x)[3], double const (*v)[3],
                double eps2, double const* h2) {
  or_exit("g6calc_firsthalf", [&] {
    state().predict();
    state().board.start(ni, nj, eps2, [&](int i) {
      return hermite::Target{.position = load(x[i]),
                             .velocity = load(v[i]),
                             .neighbour_radius2 = h2 != nullptr ? h2[i] : 0,
                             .id = index[i]};
    });
  });
}

int last_half(int ni, double (*acc)[3], double (*jerk)[3], double* pot, int* nearest) {
  return or_exit("g6calc_lasthalf", [&] {
    auto const results = state().board.finish(ni);
    for (int i = 0; i < ni; ++i) {
      store(results[i].acceleration, acc[i]);
      store(results[i].jerk, jerk[i]);
      pot[i] = results[i].potential;
      if (nearest != nullptr) nearest[i] = results[i].nearest_id;
    }
    return 0;
  });
}

int get_neighbours(int ipipe, int room, int* count, int* list) {
  return or_exit("g6_get_neighbour_list", [&] {
    auto const ids = state().board.neighbours(ipipe);
    *count = static_cast<int>(ids.size());
    std::copy_n(ids.begin(), std::min(*count, room), list);
    return *count >= room ? 1 : 0;
  });
}

}  // namespace
}  // namespace infall::grape::g6

namespace grape = infall::grape;
namespace g6 = infall::grape::g6;

// NOLINTBEGIN(readability-identifier-naming): the interface fixes the names.

int g6_open(int board) { return g6::open(board); }
int g6_open_(int* board) { return g6::open(*board); }

int g6_open_special(int ndev, int* list) {
  return grape::or_exit(__func__, [&] {
    grape::Devices(ndev, list).open();
    grape::Opened<g6::State>::open();
    return 0;
  });
}

int g6_close(int) { return g6::close(); }
int g6_close_(int*) { return g6::close(); }

int g6_npipes() { return g6::pipes; }
int g6_npipes_() { return g6::pipes; }

// AMUSE's configure scripts know the library by this.
int get_device_count() { return grape::or_exit(__func__, infall::visible_devices); }

int g6_set_j_particle(int, int address, int index, double tj, double, double mass, double[3],
                      double j6[3], double a2[3], double v[3], double x[3]) {
  return g6::set_source(address, index, tj, mass, j6, a2, v, x);
}
int g6_set_j_particle_(int*, int* address, int* index, double* tj, double*, double* mass, double[3],
                       double j6[3], double a2[3], double v[3], double x[3]) {
  return g6::set_source(*address, *index, *tj, *mass, j6, a2, v, x);
}

int g6_set_ti(int, double ti) { return g6::set_time(ti); }
int g6_set_ti_(int*, double* ti) { return g6::set_time(*ti); }

void get_j_part_data(int address, int, double* pos, double* vel, double* acc, double* jrk,
                     double* ppos, double* pvel, double* mass, double* eps2, int* index) {
  grape::or_exit(__func__, [&] {
    infall::hermite::Source const source = g6::state().board.source(address);
    g6::state().predict();
    infall::hermite::Target const predicted = g6::state().board.predicted(address);
    grape::store(source.position, pos);
    grape::store(source.velocity, vel);
    grape::store(source.acceleration, acc);
    grape::store(source.jerk, jrk);
    grape::store(predicted.position, ppos);
    grape::store(predicted.velocity, pvel);
    *mass = source.mass;
    *eps2 = 0;
    *index = source.id;
  });
}

void g6calc_firsthalf(int, int nj, int ni, int index[], double xi[][3], double vi[][3], double[][3],
                      double[][3], double[], double eps2, double h2[]) {
  g6::first_half(nj, ni, index, xi, vi, eps2, h2);
}
void g6calc_firsthalf_(int*, int* nj, int* ni, int index[], double xi[][3], double vi[][3],
                       double[][3], double[][3], double[], double* eps2, double h2[]) {
  g6::first_half(*nj, *ni, index, xi, vi, *eps2, h2);
}

int g6calc_lasthalf(int, int, int ni, int[], double[][3], double[][3], double, double[],
                    double acc[][3], double jerk[][3], double pot[]) {
  return g6::last_half(ni, acc, jerk, pot, nullptr);
}
int g6calc_lasthalf_(int*, int*, int* ni, int[], double[][3], double[][3], double*, double[],
                     double acc[][3], double jerk[][3], double pot[]) {
  return g6::last_half(*ni, acc, jerk, pot, nullptr);
}

int g6calc_lasthalf2(int, int, int ni, int[], double[][3], double[][3], double, double[],
                     double acc[][3], double jerk[][3], double pot[], int inn[]) {
  return g6::last_half(ni, acc, jerk, pot, inn);
}
int g6calc_lasthalf2_(int*, int*, int* ni, int[], double[][3], double[][3], double*, double[],
                      double acc[][3], double jerk[][3], double pot[], int inn[]) {
  return g6::last_half(*ni, acc, jerk, pot, inn);
}

int g6_get_neighbour_list(int, int ipipe, int maxlength, int* n_neighbours, int list[]) {
  return g6::get_neighbours(ipipe, maxlength, n_neighbours, list);
}
int g6_get_neighbour_list_(int*, int* ipipe, int* maxlength, int* n_neighbours, int list[]) {
  return g6::get_neighbours(*ipipe, *maxlength, n_neighbours, list);
}

// The derivative sum finds the lists when the first is asked for.
int g6_read_neighbour_list(int) { return 0; }
int g6_read_neighbour_list_(int*) { return 0; }

// These served the original hardware.
int g6_set_tunit(int) { return 0; }
int g6_set_tunit_(void*) { return 0; }
int g6_set_xunit(int) { return 0; }
int g6_set_xunit_(void*) { return 0; }
int g6_initialize_jp_buffer(int, int) { return 0; }
int g6_initialize_jp_buffer_(int*, int*) { return 0; }
int g6_flush_jp_buffer(int) { return 0; }
int g6_flush_jp_buffer_(int*) { return 0; }
int g6_reset(int) { return 0; }
int g6_reset_(int*) { return 0; }
int g6_reset_fofpga(int) { return 0; }
int g6_reset_fofpga_(int*) { return 0; }
void g6_set_neighbour_list_sort_mode(int) {}
int g6_set_overflow_flag_test_mode(int, int, int) { return 0; }

// NOLINTEND(readability-identifier-naming)
