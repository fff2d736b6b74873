/* Infall for C99 and later. See docs/c.md.
 *
 * Positions, velocities and accelerations are `count` rows of x, y, z. Options may be NULL, for the
 * defaults. Every function has finished with its arrays and options when it returns. */

#ifndef INFALL_INFALL_H
#define INFALL_INFALL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */

typedef enum infall_status {
  INFALL_OK = 0,
  INFALL_FAILURE = 1,   /* Such as no GPU, too little memory or a full disk. */
  INFALL_BAD_INPUT = 2, /* Bad particles, options, files or arguments. */
  INFALL_INACCURATE = 3 /* The work is done, but no setting could meet the accuracy. */
} infall_status;

/* The cause of this thread's last status other than INFALL_OK. Lasts until the next such. */
char const* infall_error_message(void);
char const* infall_version(void);

/* A function that makes a handle sets it to NULL if it fails. Destroying NULL does nothing. */
typedef struct infall_options infall_options;
typedef struct infall_snapshot infall_snapshot;
typedef struct infall_solver infall_solver;
typedef struct infall_simulation infall_simulation;

/* Options, with the names and defaults of the command line. Each object reads those that concern
 * it. */

infall_status infall_options_create(infall_options** options);
void infall_options_destroy(infall_options* options);
infall_status infall_options_set_number(infall_options* options, char const* name, double value);
infall_status infall_options_set_numbers(infall_options* options, char const* name, size_t count,
                                         double const* values);
infall_status infall_options_set_text(infall_options* options, char const* name, char const* text);
/* Collective. Duplicates the communicator that MPI_Comm_c2f gave. Every rank then makes every call
 * on an object with these options, and gives and gets its own rows. */
infall_status infall_options_set_communicator(infall_options* options, int communicator);
/* A cudaStream_t or hipStream_t for a solver's work, which must outlive the solver. */
infall_status infall_options_set_stream(infall_options* options, void* stream);

/* Writes the field at `positions`, all in host memory, and returns 0. Anything else ends the
 * simulation with INFALL_FAILURE. */
typedef int (*infall_field_function)(double time, size_t count, double const* positions,
                                     double* accelerations, double* potentials, void* context);
infall_status infall_options_set_field(infall_options* options, infall_field_function field,
                                       void* context);

/* Snapshots: particles in host memory, with what a file says about them. They need no GPU. */

/* The last four arrays may be NULL: at rest, unsoftened, numbered by row from 0, and of type 1. */
infall_status infall_snapshot_create(infall_snapshot** snapshot, size_t count,
                                     double const* positions, double const* masses,
                                     double const* velocities, double const* softenings,
                                     uint64_t const* ids, uint8_t const* types);
infall_status infall_snapshot_load(infall_snapshot** snapshot, char const* path,
                                   infall_options const* options);
void infall_snapshot_destroy(infall_snapshot* snapshot);
infall_status infall_snapshot_save(infall_snapshot* snapshot, char const* path,
                                   infall_options const* options);
/* Lines on how the file was read or, after saving, on what its format could not hold. */
char const* infall_snapshot_notes(infall_snapshot const* snapshot);
size_t infall_snapshot_count(infall_snapshot const* snapshot);
/* Fills each array that is not NULL. */
infall_status infall_snapshot_particles(infall_snapshot const* snapshot, size_t count,
                                        double* positions, double* masses, double* velocities,
                                        double* softenings, uint64_t* ids, uint8_t* types);

typedef struct infall_header {
  double time;
  double gravitational_constant; /* 0: not stated. */
  double box[3];                 /* Likewise. */
} infall_header;

infall_status infall_snapshot_header(infall_snapshot const* snapshot, infall_header* header);
infall_status infall_snapshot_set_header(infall_snapshot* snapshot, infall_header const* header);

/* Solvers: the self-gravity of a set of particles. */

infall_status infall_solver_create(infall_solver** solver, infall_options const* options);
/* With the snapshot's particles, and its G, kernel and pair softening unless options give them. */
infall_status infall_solver_from_snapshot(infall_solver** solver, infall_snapshot const* snapshot,
                                          infall_options const* options);
void infall_solver_destroy(infall_solver* solver);
/* Forgets all about earlier particles. `softenings` may be NULL. */
infall_status infall_solver_set_particles(infall_solver* solver, size_t count,
                                          double const* positions, double const* masses,
                                          double const* softenings);
/* For a time loop: keeps the calibration, and the masses or softenings if those are NULL. */
infall_status infall_solver_move_particles(infall_solver* solver, size_t count,
                                           double const* positions, double const* masses,
                                           double const* softenings);
/* Either result may be NULL. */
infall_status infall_solver_forces(infall_solver* solver, size_t count, double* accelerations,
                                   double* potentials);
/* The field at other points. Reuses the particles' tree. */
infall_status infall_solver_forces_at(infall_solver* solver, size_t count, double const* points,
                                      double* accelerations, double* potentials);
/* Nine numbers a row, d a_i / d x_j. Ask for them before the forces, which then cost nothing more.
 */
infall_status infall_solver_tides(infall_solver* solver, size_t count, double* tides);
infall_status infall_solver_tides_at(infall_solver* solver, size_t count, double const* points,
                                     double* tides, double* accelerations, double* potentials);
infall_status infall_solver_potential_energy(infall_solver* solver, double* energy);
/* The 99th percentile of the relative force error, in a sample, against a direct sum in double. */
infall_status infall_solver_check(infall_solver* solver, double* error);

/* The same for floats, any layout, and device memory, which is used in place. */

enum { INFALL_DOUBLE = 0, INFALL_FLOAT = 1 };
enum { INFALL_HOST = 0, INFALL_DEVICE = 1 };

/* Element (i, k) is i * row_stride + k * column_stride numbers from `data`. */
typedef struct infall_array {
  void* data;
  size_t rows;
  size_t columns;
  ptrdiff_t row_stride;
  ptrdiff_t column_stride;
  int type;
  int location;
} infall_array;

infall_status infall_solver_set_arrays(infall_solver* solver, infall_array const* positions,
                                       infall_array const* masses, infall_array const* softenings);
infall_status infall_solver_move_arrays(infall_solver* solver, infall_array const* positions,
                                        infall_array const* masses, infall_array const* softenings);
infall_status infall_solver_force_arrays(infall_solver* solver, infall_array const* accelerations,
                                         infall_array const* potentials);
infall_status infall_solver_force_arrays_at(infall_solver* solver, infall_array const* points,
                                            infall_array const* accelerations,
                                            infall_array const* potentials);
infall_status infall_solver_tide_arrays(infall_solver* solver, infall_array const* tides);
infall_status infall_solver_tide_arrays_at(infall_solver* solver, infall_array const* points,
                                           infall_array const* tides,
                                           infall_array const* accelerations,
                                           infall_array const* potentials);

/* Simulations: an N-body system on the device. */

/* Takes the snapshot's time, G, kernel, pair softening and cosmology, unless options give them. */
infall_status infall_simulation_create(infall_simulation** simulation, infall_snapshot const* start,
                                       infall_options const* options);
void infall_simulation_destroy(infall_simulation* simulation);
/* One big step, forwards or backwards, that does not pass `time`. */
infall_status infall_simulation_step_towards(infall_simulation* simulation, double time);
infall_status infall_simulation_advance_to(infall_simulation* simulation, double time);
/* Between steps. New particles come after all others. */
infall_status infall_simulation_add(infall_simulation* simulation,
                                    infall_snapshot const* particles);
infall_status infall_simulation_remove(infall_simulation* simulation, size_t count,
                                       uint64_t const* ids);
/* Likewise, new values for the particles in the snapshot's order. NULL leaves them as they are. */
infall_status infall_simulation_update(infall_simulation* simulation, size_t count,
                                       double const* masses, double const* velocities,
                                       double const* radii);
/* Makes a new snapshot of the present state. */
infall_status infall_simulation_snapshot(infall_simulation const* simulation,
                                         infall_snapshot** snapshot);
/* In the snapshot's order, with the external fields. Either result may be NULL. */
infall_status infall_simulation_forces(infall_simulation const* simulation, size_t count,
                                       double* accelerations, double* potentials);

/* Of all ranks' particles. */
typedef struct infall_diagnostics {
  double time;
  double time_step;
  uint64_t steps;
  uint64_t count;
  double mass;
  double kinetic_energy;
  double potential_energy; /* Of self-gravity. */
  double external_energy;
  double energy_error; /* Relative, since the start. */
  double momentum[3];
  double angular_momentum[3];
} infall_diagnostics;

infall_status infall_simulation_diagnostics(infall_simulation const* simulation,
                                            infall_diagnostics* diagnostics);
/* What external fields have added to the total energy so far, by moving, growing or dragging. */
infall_status infall_simulation_field_work(infall_simulation const* simulation, double* work);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
