#include <sixth.h>

#include "grape/sixth_order.hpp"

namespace grape = infall::grape;
namespace sixth = infall::grape::sixth;
using infall::hermite::Target;

void initialize() {
  grape::or_exit(__func__, [] { sixth::open(grape::Devices::configured()); });
}

void set_j_particle(int address, double pos[3], double vel[3], double acc[3], double jrk[3],
                    double snp[3], double crk[3], double mass, double time, int id, double eps2) {
  grape::or_exit(__func__, [&] {
    sixth::set_source(address, pos, vel, acc, jrk, snp, crk, mass, time, id, eps2);
  });
}

void pick_up_predictor_2(int address, int* id, double* mass, double* eps2, double pos[3],
                         double vel[3], double acc[3]) {
  grape::or_exit(__func__, [&] {
    Target const predicted = sixth::state().board.predicted(address);
    *id = predicted.id;
    *mass = sixth::state().board.source(address).mass;
    *eps2 = sixth::state().softenings2[address];
    grape::store(predicted.position, pos);
    grape::store(predicted.velocity, vel);
    grape::store(predicted.acceleration, acc);
  });
}

void calc_force_on_predictors(int ni, int nj, int ids[], double pos[][3], double vel[][3],
                              double acc[][3], double[], double eps2[], double acc_new[][3],
                              double jrk_new[][3], double snp_new[][3], double crk_new[][3],
                              double phi[], int nnb[], double nnb_r2[]) {
  grape::or_exit(__func__, [&] {
    grape::Board& board = sixth::state().board;
    board.start(ni, nj, ni > 0 ? eps2[0] : 0, [&](int i) {
      return Target{grape::load(pos[i]), grape::load(vel[i]), grape::load(acc[i]), 0, ids[i]};
    });
    auto const results = board.finish(ni);
    for (int i = 0; i < ni; ++i) {
      grape::store(results[i].acceleration, acc_new[i]);
      grape::store(results[i].jerk, jrk_new[i]);
      grape::store(results[i].snap, snp_new[i]);
      grape::store({}, crk_new[i]);
      phi[i] = results[i].potential;
      nnb[i] = results[i].nearest_id;
      nnb_r2[i] = results[i].nearest_distance2;
    }
  });
}
