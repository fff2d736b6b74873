#include <yebisu.h>

#include <climits>

#include "grape/sixth_order.hpp"

namespace grape = infall::grape;
namespace sixth = infall::grape::sixth;
using infall::hermite::Target;

static_assert(sizeof(YebisuPredictor) == 96 && sizeof(YebisuForce) == 88);

namespace {

Target as_target(YebisuPredictor const& predictor) {
  if (!(predictor.id >= INT_MIN && predictor.id <= INT_MAX)) {
    throw infall::InputError("a target has the id " + std::to_string(predictor.id) +
                             ", which is not an int");
  }
  return {grape::load(predictor.pos), grape::load(predictor.vel), grape::load(predictor.acc), 0,
          static_cast<int>(predictor.id)};
}

}  // namespace

void initialize(int) {
  grape::or_exit(__func__, [] { sixth::open(grape::Devices::configured()); });
}

void set_jp_2(int address, double pos[3], double vel[3], double acc[3], double jrk[3],
              double snp[3], double crk[3], double mass, double time, int id, double eps2) {
  grape::or_exit(__func__, [&] {
    sixth::set_source(address, pos, vel, acc, jrk, snp, crk, mass, time, id, eps2);
  });
}

void pick_up_predictor_2(int address, YebisuPredictor* predictor) {
  grape::or_exit(__func__, [&] {
    Target const predicted = sixth::state().board.predicted(address);
    grape::store(predicted.position, predictor->pos);
    grape::store(predicted.velocity, predictor->vel);
    grape::store(predicted.acceleration, predictor->acc);
    predictor->mass = sixth::state().board.source(address).mass;
    predictor->id = predicted.id;
    predictor->eps2 = sixth::state().softenings2[address];
  });
}

void calc_force_on_predictors(int ni, YebisuPredictor targets[], YebisuForce forces[], int nj) {
  grape::or_exit(__func__, [&] {
    grape::Board& board = sixth::state().board;
    board.start(ni, nj, ni > 0 ? targets[0].eps2 : 0, [&](int i) { return as_target(targets[i]); });
    auto const results = board.finish(ni);
    for (int i = 0; i < ni; ++i) {
      grape::store(results[i].acceleration, forces[i].acc);
      grape::store(results[i].jerk, forces[i].jrk);
      grape::store(results[i].snap, forces[i].snp);
      forces[i].phi = -results[i].potential;
      forces[i].nnb_id = results[i].nearest_id;
      forces[i].nnb_r2 = static_cast<float>(results[i].nearest_distance2);
    }
  });
}

void calc_force_on_predictors_epsj(int, YebisuPredictor[], YebisuForce[], int) {
  grape::or_exit(__func__, [] {
    throw infall::InputError(
        "sources have no softening of their own; call calc_force_on_predictors");
  });
}
