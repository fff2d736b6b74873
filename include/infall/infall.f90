! Infall for Fortran 2018, over infall.h. Compile this file with your program. See docs/fortran.md.
!
! Positions, velocities and accelerations have the shape (3, count). As in an allocate statement, a
! failure stops the program unless `stat` is given, and `errmsg` gets its cause.
module infall
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  integer, parameter, public :: infall_ok = 0, infall_failure = 1, infall_bad_input = 2, &
                                infall_inaccurate = 3
  integer(c_int), parameter, public :: infall_double = 0, infall_float = 1
  integer(c_int), parameter, public :: infall_host = 0, infall_device = 1

  ! Particle i's component k, both from 0, is i * row_stride + k * column_stride numbers from `data`.
  type, bind(c), public :: infall_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_size_t) :: rows = 0, columns = 1
    integer(c_ptrdiff_t) :: row_stride = 1, column_stride = 1
    integer(c_int) :: type = infall_double, location = infall_host
  end type

  type, bind(c), public :: infall_header
    real(c_double) :: time = 0
    real(c_double) :: gravitational_constant = 0, box(3) = 0  ! 0: not stated.
  end type

  type, bind(c), public :: infall_diagnostics
    real(c_double) :: time, time_step
    integer(c_int64_t) :: steps, count
    real(c_double) :: mass, kinetic_energy, potential_energy, external_energy, energy_error
    real(c_double) :: momentum(3), angular_momentum(3)
  end type

  type, public :: infall_options
    type(c_ptr) :: handle = c_null_ptr
  contains
    generic :: set => set_number, set_integer, set_numbers, set_text
    procedure :: set_communicator, set_stream, set_field
    procedure :: destroy => destroy_options
    procedure, private :: set_number, set_integer, set_numbers, set_text
  end type

  type, public :: infall_snapshot
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => create_snapshot, destroy => destroy_snapshot
    procedure :: load => load_snapshot, save => save_snapshot, notes => snapshot_notes
    procedure :: count => snapshot_count, particles => snapshot_particles
    procedure :: header => snapshot_header, set_header
  end type

  type, public :: infall_solver
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => create_solver, destroy => destroy_solver
    generic :: set_particles => set_doubles, set_arrays
    generic :: move_particles => move_doubles, move_arrays
    generic :: forces => force_doubles, force_arrays
    generic :: forces_at => force_doubles_at, force_arrays_at
    generic :: tides => tide_doubles, tide_arrays
    generic :: tides_at => tide_doubles_at, tide_arrays_at
    procedure :: potential_energy, check
    procedure, private :: set_doubles, set_arrays, move_doubles, move_arrays
    procedure, private :: force_doubles, force_arrays, force_doubles_at, force_arrays_at
    procedure, private :: tide_doubles, tide_arrays, tide_doubles_at, tide_arrays_at
  end type

  type, public :: infall_simulation
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => create_simulation, destroy => destroy_simulation
    procedure :: step_towards, advance_to, add, remove, update
    procedure :: snapshot => simulation_snapshot, forces => simulation_forces, diagnostics
    procedure :: field_work
  end type

  public :: infall_field_function, infall_version
  abstract interface
    ! Returns 0, or anything else to end the simulation.
    integer(c_int) function infall_field_function(time, count, positions, accelerations, &
                                                  potentials, context) bind(c)
      import
      real(c_double), value :: time
      integer(c_size_t), value :: count
      real(c_double), intent(in) :: positions(3, count)
      real(c_double), intent(out) :: accelerations(3, count), potentials(count)
      type(c_ptr), value :: context
    end function
  end interface

  ! The forms that several C functions share.
  abstract interface
    type(c_ptr) function gives_text() bind(c)
      import
    end function
    subroutine destroys(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function makes_from_snapshot(handle, snapshot, options) bind(c)
      import
      type(c_ptr), intent(out) :: handle
      type(c_ptr), value :: snapshot, options
    end function
    integer(c_int) function takes_pointer(handle, pointer) bind(c)
      import
      type(c_ptr), value :: handle, pointer
    end function
    integer(c_int) function takes_time(handle, time) bind(c)
      import
      type(c_ptr), value :: handle
      real(c_double), value :: time
    end function
    integer(c_int) function takes_arrays(handle, first, second, third) bind(c)
      import
      type(c_ptr), value :: handle
      type(infall_array), intent(in), optional :: first, second, third
    end function
    integer(c_int) function gives_number(handle, number) bind(c)
      import
      type(c_ptr), value :: handle
      real(c_double), intent(out) :: number
    end function
  end interface

  procedure(gives_text), bind(c, name="infall_error_message") :: c_error_message
  procedure(gives_text), bind(c, name="infall_version") :: c_version
  procedure(destroys), bind(c) :: infall_options_destroy, infall_snapshot_destroy, &
                                  infall_solver_destroy, infall_simulation_destroy
  procedure(makes_from_snapshot), bind(c) :: infall_solver_from_snapshot, infall_simulation_create
  procedure(takes_pointer), bind(c) :: infall_options_set_stream, infall_simulation_add
  procedure(takes_time), bind(c) :: infall_simulation_step_towards, infall_simulation_advance_to
  procedure(takes_arrays), bind(c) :: infall_solver_set_arrays, infall_solver_move_arrays, &
                                      infall_solver_force_arrays_at
  procedure(gives_number), bind(c) :: infall_solver_potential_energy, infall_solver_check, &
                                      infall_simulation_field_work

  interface
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function infall_options_create(options) bind(c)
      import
      type(c_ptr), intent(out) :: options
    end function
    integer(c_int) function infall_options_set_numbers(options, name, count, values) bind(c)
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: count
      real(c_double), intent(in) :: values(*)
    end function
    integer(c_int) function infall_options_set_text(options, name, text) bind(c)
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function
    integer(c_int) function infall_options_set_communicator(options, communicator) bind(c)
      import
      type(c_ptr), value :: options
      integer(c_int), value :: communicator
    end function
    integer(c_int) function infall_options_set_field(options, field, context) bind(c)
      import
      type(c_ptr), value :: options, context
      type(c_funptr), value :: field
    end function
    integer(c_int) function infall_snapshot_create(snapshot, count, positions, masses, velocities, &
                                                   softenings, ids, types) bind(c)
      import
      type(c_ptr), intent(out) :: snapshot
      integer(c_size_t), value :: count
      real(c_double), intent(in), optional :: positions(*), masses(*), velocities(*), softenings(*)
      integer(c_int64_t), intent(in), optional :: ids(*)
      integer(c_int8_t), intent(in), optional :: types(*)
    end function
    integer(c_int) function infall_snapshot_load(snapshot, path, options) bind(c)
      import
      type(c_ptr), intent(out) :: snapshot
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: options
    end function
    integer(c_int) function infall_snapshot_save(snapshot, path, options) bind(c)
      import
      type(c_ptr), value :: snapshot, options
      character(kind=c_char), intent(in) :: path(*)
    end function
    type(c_ptr) function infall_snapshot_notes(snapshot) bind(c)
      import
      type(c_ptr), value :: snapshot
    end function
    pure integer(c_size_t) function infall_snapshot_count(snapshot) bind(c)
      import
      type(c_ptr), value :: snapshot
    end function
    integer(c_int) function infall_snapshot_particles(snapshot, count, positions, masses, &
                                                      velocities, softenings, ids, types) bind(c)
      import
      type(c_ptr), value :: snapshot
      integer(c_size_t), value :: count
      real(c_double), intent(out), optional :: positions(*), masses(*), velocities(*), softenings(*)
      integer(c_int64_t), intent(out), optional :: ids(*)
      integer(c_int8_t), intent(out), optional :: types(*)
    end function
    integer(c_int) function infall_snapshot_header(snapshot, header) bind(c)
      import
      type(c_ptr), value :: snapshot
      type(infall_header), intent(out) :: header
    end function
    integer(c_int) function infall_snapshot_set_header(snapshot, header) bind(c)
      import
      type(c_ptr), value :: snapshot
      type(infall_header), intent(in) :: header
    end function
    integer(c_int) function infall_solver_create(solver, options) bind(c)
      import
      type(c_ptr), intent(out) :: solver
      type(c_ptr), value :: options
    end function
    integer(c_int) function infall_solver_force_arrays(solver, accelerations, potentials) bind(c)
      import
      type(c_ptr), value :: solver
      type(infall_array), intent(in), optional :: accelerations, potentials
    end function
    integer(c_int) function infall_solver_tide_arrays(solver, tides) bind(c)
      import
      type(c_ptr), value :: solver
      type(infall_array), intent(in) :: tides
    end function
    integer(c_int) function infall_solver_tide_arrays_at(solver, points, tides, accelerations, &
                                                         potentials) bind(c)
      import
      type(c_ptr), value :: solver
      type(infall_array), intent(in), optional :: points, tides, accelerations, potentials
    end function
    integer(c_int) function infall_simulation_remove(simulation, count, ids) bind(c)
      import
      type(c_ptr), value :: simulation
      integer(c_size_t), value :: count
      integer(c_int64_t), intent(in) :: ids(*)
    end function
    integer(c_int) function infall_simulation_update(simulation, count, masses, velocities, &
                                                     radii) bind(c)
      import
      type(c_ptr), value :: simulation
      integer(c_size_t), value :: count
      real(c_double), intent(in), optional :: masses(*), velocities(*), radii(*)
    end function
    integer(c_int) function infall_simulation_snapshot(simulation, snapshot) bind(c)
      import
      type(c_ptr), value :: simulation
      type(c_ptr), intent(out) :: snapshot
    end function
    integer(c_int) function infall_simulation_forces(simulation, count, accelerations, &
                                                     potentials) bind(c)
      import
      type(c_ptr), value :: simulation
      integer(c_size_t), value :: count
      real(c_double), intent(out), optional :: accelerations(*), potentials(*)
    end function
    integer(c_int) function infall_simulation_diagnostics(simulation, diagnostics) bind(c)
      import
      type(c_ptr), value :: simulation
      type(infall_diagnostics), intent(out) :: diagnostics
    end function
  end interface

contains

  function infall_version() result(text)
    character(:), allocatable :: text
    text = from_c(c_version())
  end function

  ! Options

  subroutine set_number(self, name, value, stat, errmsg)
    class(infall_options), intent(inout) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call set_numbers(self, name, [value], stat, errmsg)
  end subroutine

  subroutine set_integer(self, name, value, stat, errmsg)
    class(infall_options), intent(inout) :: self
    character(*), intent(in) :: name
    integer, intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call set_numbers(self, name, [real(value, c_double)], stat, errmsg)
  end subroutine

  subroutine set_numbers(self, name, value, stat, errmsg)
    class(infall_options), intent(inout) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in), contiguous :: value(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_options_set_numbers(made(self), to_c(name), size(value, kind=c_size_t), &
                                           value), stat, errmsg)
  end subroutine

  subroutine set_text(self, name, value, stat, errmsg)
    class(infall_options), intent(inout) :: self
    character(*), intent(in) :: name, value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_options_set_text(made(self), to_c(name), to_c(value)), stat, errmsg)
  end subroutine

  subroutine set_communicator(self, communicator, stat, errmsg)
    class(infall_options), intent(inout) :: self
    integer, intent(in) :: communicator
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_options_set_communicator(made(self), int(communicator, c_int)), stat, errmsg)
  end subroutine

  subroutine set_stream(self, stream, stat, errmsg)
    class(infall_options), intent(inout) :: self
    type(c_ptr), intent(in) :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_options_set_stream(made(self), stream), stat, errmsg)
  end subroutine

  subroutine set_field(self, field, context, stat, errmsg)
    class(infall_options), intent(inout) :: self
    procedure(infall_field_function) :: field
    type(c_ptr), intent(in), optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: given
    given = c_null_ptr
    if (present(context)) given = context
    call report(infall_options_set_field(made(self), c_funloc(field), given), stat, errmsg)
  end subroutine

  subroutine destroy_options(self)
    class(infall_options), intent(inout) :: self
    call infall_options_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  ! Snapshots

  subroutine create_snapshot(self, positions, masses, velocities, softenings, ids, types, stat, &
                             errmsg)
    class(infall_snapshot), intent(inout) :: self
    real(c_double), intent(in), contiguous :: positions(:, :), masses(:)
    real(c_double), intent(in), contiguous, optional :: velocities(:, :), softenings(:)
    integer(c_int64_t), intent(in), contiguous, optional :: ids(:)
    integer(c_int8_t), intent(in), contiguous, optional :: types(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: count
    call self%destroy()
    count = size(positions, 2, c_size_t)
    if (.not. shapes_fit(count, positions, masses, velocities, softenings, ids, types, stat, &
                         errmsg)) return
    call report(infall_snapshot_create(self%handle, count, positions, masses, velocities, &
                                       softenings, ids, types), stat, errmsg)
  end subroutine

  subroutine destroy_snapshot(self)
    class(infall_snapshot), intent(inout) :: self
    call infall_snapshot_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  subroutine load_snapshot(self, path, options, stat, errmsg)
    class(infall_snapshot), intent(inout) :: self
    character(*), intent(in) :: path
    type(infall_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%destroy()
    call report(infall_snapshot_load(self%handle, to_c(path), handle_of(options)), stat, errmsg)
  end subroutine

  subroutine save_snapshot(self, path, options, stat, errmsg)
    class(infall_snapshot), intent(in) :: self
    character(*), intent(in) :: path
    type(infall_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_snapshot_save(self%handle, to_c(path), handle_of(options)), stat, errmsg)
  end subroutine

  function snapshot_notes(self) result(text)
    class(infall_snapshot), intent(in) :: self
    character(:), allocatable :: text
    text = from_c(infall_snapshot_notes(self%handle))
  end function

  pure integer(c_size_t) function snapshot_count(self)
    class(infall_snapshot), intent(in) :: self
    snapshot_count = infall_snapshot_count(self%handle)
  end function

  subroutine snapshot_particles(self, positions, masses, velocities, softenings, ids, types, stat, &
                                errmsg)
    class(infall_snapshot), intent(in) :: self
    real(c_double), intent(out), contiguous, optional :: positions(:, :), masses(:), &
                                                         velocities(:, :), softenings(:)
    integer(c_int64_t), intent(out), contiguous, optional :: ids(:)
    integer(c_int8_t), intent(out), contiguous, optional :: types(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. shapes_fit(self%count(), positions, masses, velocities, softenings, ids, types, &
                         stat, errmsg)) return
    call report(infall_snapshot_particles(self%handle, self%count(), positions, masses, &
                                          velocities, softenings, ids, types), stat, errmsg)
  end subroutine

  subroutine snapshot_header(self, header, stat, errmsg)
    class(infall_snapshot), intent(in) :: self
    type(infall_header), intent(out) :: header
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_snapshot_header(self%handle, header), stat, errmsg)
  end subroutine

  subroutine set_header(self, header, stat, errmsg)
    class(infall_snapshot), intent(inout) :: self
    type(infall_header), intent(in) :: header
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_snapshot_set_header(self%handle, header), stat, errmsg)
  end subroutine

  ! Solvers

  subroutine create_solver(self, options, snapshot, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    type(infall_options), intent(in), optional :: options
    type(infall_snapshot), intent(in), optional :: snapshot
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%destroy()
    if (present(snapshot)) then
      call report(infall_solver_from_snapshot(self%handle, snapshot%handle, handle_of(options)), &
                  stat, errmsg)
    else
      call report(infall_solver_create(self%handle, handle_of(options)), stat, errmsg)
    end if
  end subroutine

  subroutine destroy_solver(self)
    class(infall_solver), intent(inout) :: self
    call infall_solver_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  subroutine set_doubles(self, positions, masses, softenings, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: positions(:, :), masses(:)
    real(c_double), intent(in), contiguous, target, optional :: softenings(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call set_arrays(self, vectors(positions), scalars(masses), scalars(softenings), stat, errmsg)
  end subroutine

  subroutine set_arrays(self, positions, masses, softenings, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    type(infall_array), intent(in) :: positions, masses
    type(infall_array), intent(in), optional :: softenings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_solver_set_arrays(self%handle, positions, masses, softenings), stat, errmsg)
  end subroutine

  subroutine move_doubles(self, positions, masses, softenings, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: positions(:, :)
    real(c_double), intent(in), contiguous, target, optional :: masses(:), softenings(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call move_arrays(self, vectors(positions), scalars(masses), scalars(softenings), stat, errmsg)
  end subroutine

  subroutine move_arrays(self, positions, masses, softenings, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    type(infall_array), intent(in) :: positions
    type(infall_array), intent(in), optional :: masses, softenings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_solver_move_arrays(self%handle, positions, masses, softenings), stat, errmsg)
  end subroutine

  subroutine force_doubles(self, accelerations, potentials, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    real(c_double), intent(out), contiguous, target, optional :: accelerations(:, :), potentials(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call force_arrays(self, vectors(accelerations), scalars(potentials), stat, errmsg)
  end subroutine

  subroutine force_arrays(self, accelerations, potentials, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    type(infall_array), intent(in) :: accelerations
    type(infall_array), intent(in), optional :: potentials
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_solver_force_arrays(self%handle, accelerations, potentials), stat, errmsg)
  end subroutine

  subroutine force_doubles_at(self, points, accelerations, potentials, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: points(:, :)
    real(c_double), intent(out), contiguous, target, optional :: accelerations(:, :), potentials(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call force_arrays_at(self, vectors(points), vectors(accelerations), scalars(potentials), stat, &
                         errmsg)
  end subroutine

  subroutine force_arrays_at(self, points, accelerations, potentials, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    type(infall_array), intent(in) :: points
    type(infall_array), intent(in), optional :: accelerations, potentials
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_solver_force_arrays_at(self%handle, points, accelerations, potentials), &
                stat, errmsg)
  end subroutine

  subroutine tide_doubles(self, tides, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    real(c_double), intent(out), contiguous, target :: tides(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call tide_arrays(self, tensors(tides), stat, errmsg)
  end subroutine

  subroutine tide_arrays(self, tides, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    type(infall_array), intent(in) :: tides
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_solver_tide_arrays(self%handle, tides), stat, errmsg)
  end subroutine

  subroutine tide_doubles_at(self, points, tides, accelerations, potentials, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: points(:, :)
    real(c_double), intent(out), contiguous, target :: tides(:, :, :)
    real(c_double), intent(out), contiguous, target, optional :: accelerations(:, :), potentials(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call tide_arrays_at(self, vectors(points), tensors(tides), vectors(accelerations), &
                        scalars(potentials), stat, errmsg)
  end subroutine

  subroutine tide_arrays_at(self, points, tides, accelerations, potentials, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    type(infall_array), intent(in) :: points, tides
    type(infall_array), intent(in), optional :: accelerations, potentials
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_solver_tide_arrays_at(self%handle, points, tides, accelerations, &
                                             potentials), stat, errmsg)
  end subroutine

  subroutine potential_energy(self, energy, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    real(c_double), intent(out) :: energy
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_solver_potential_energy(self%handle, energy), stat, errmsg)
  end subroutine

  subroutine check(self, error, stat, errmsg)
    class(infall_solver), intent(inout) :: self
    real(c_double), intent(out) :: error
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_solver_check(self%handle, error), stat, errmsg)
  end subroutine

  ! Simulations

  subroutine create_simulation(self, start, options, stat, errmsg)
    class(infall_simulation), intent(inout) :: self
    type(infall_snapshot), intent(in) :: start
    type(infall_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%destroy()
    call report(infall_simulation_create(self%handle, start%handle, handle_of(options)), stat, &
                errmsg)
  end subroutine

  subroutine destroy_simulation(self)
    class(infall_simulation), intent(inout) :: self
    call infall_simulation_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  subroutine step_towards(self, time, stat, errmsg)
    class(infall_simulation), intent(inout) :: self
    real(c_double), intent(in) :: time
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_simulation_step_towards(self%handle, time), stat, errmsg)
  end subroutine

  subroutine advance_to(self, time, stat, errmsg)
    class(infall_simulation), intent(inout) :: self
    real(c_double), intent(in) :: time
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_simulation_advance_to(self%handle, time), stat, errmsg)
  end subroutine

  subroutine add(self, particles, stat, errmsg)
    class(infall_simulation), intent(inout) :: self
    type(infall_snapshot), intent(in) :: particles
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_simulation_add(self%handle, particles%handle), stat, errmsg)
  end subroutine

  subroutine remove(self, ids, stat, errmsg)
    class(infall_simulation), intent(inout) :: self
    integer(c_int64_t), intent(in), contiguous :: ids(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_simulation_remove(self%handle, size(ids, kind=c_size_t), ids), stat, errmsg)
  end subroutine

  subroutine update(self, masses, velocities, radii, stat, errmsg)
    class(infall_simulation), intent(inout) :: self
    real(c_double), intent(in), contiguous, optional :: masses(:), velocities(:, :), radii(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: count
    count = 0
    if (present(radii)) count = size(radii, kind=c_size_t)
    if (present(velocities)) count = size(velocities, 2, c_size_t)
    if (present(masses)) count = size(masses, kind=c_size_t)
    if (.not. shapes_fit(count, masses=masses, velocities=velocities, softenings=radii, stat=stat, &
                         errmsg=errmsg)) return
    call report(infall_simulation_update(self%handle, count, masses, velocities, radii), stat, &
                errmsg)
  end subroutine

  subroutine simulation_snapshot(self, snapshot, stat, errmsg)
    class(infall_simulation), intent(in) :: self
    type(infall_snapshot), intent(inout) :: snapshot
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call snapshot%destroy()
    call report(infall_simulation_snapshot(self%handle, snapshot%handle), stat, errmsg)
  end subroutine

  subroutine simulation_forces(self, accelerations, potentials, stat, errmsg)
    class(infall_simulation), intent(in) :: self
    real(c_double), intent(out), contiguous :: accelerations(:, :)
    real(c_double), intent(out), contiguous, optional :: potentials(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: count
    count = size(accelerations, 2, c_size_t)
    if (.not. shapes_fit(count, accelerations, potentials, stat=stat, errmsg=errmsg)) return
    call report(infall_simulation_forces(self%handle, count, accelerations, potentials), stat, &
                errmsg)
  end subroutine

  subroutine diagnostics(self, values, stat, errmsg)
    class(infall_simulation), intent(in) :: self
    type(infall_diagnostics), intent(out) :: values
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_simulation_diagnostics(self%handle, values), stat, errmsg)
  end subroutine

  subroutine field_work(self, work, stat, errmsg)
    class(infall_simulation), intent(in) :: self
    real(c_double), intent(out) :: work
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(infall_simulation_field_work(self%handle, work), stat, errmsg)
  end subroutine

  ! Between the two languages

  subroutine report(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = infall_ok
    if (status /= infall_ok) call fail(int(status), from_c(c_error_message()), stat, errmsg)
  end subroutine

  subroutine fail(status, message, stat, errmsg)
    integer, intent(in) :: status
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(errmsg)) errmsg = message
    if (present(stat)) then
      stat = status
    else
      write (error_unit, "(2a)") "infall: ", message
      flush (error_unit)
      if (status /= infall_inaccurate) error stop status
    end if
  end subroutine

  ! C sees only where each array starts.
  logical function shapes_fit(count, positions, masses, velocities, softenings, ids, types, stat, &
                              errmsg) result(fit)
    integer(c_size_t), intent(in) :: count
    real(c_double), optional :: positions(:, :), masses(:), velocities(:, :), softenings(:)
    integer(c_int64_t), optional :: ids(:)
    integer(c_int8_t), optional :: types(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(100) :: message
    fit = .true.
    if (present(positions)) fit = all(shape(positions, c_size_t) == [3_c_size_t, count])
    if (present(velocities)) fit = fit .and. all(shape(velocities, c_size_t) == [3_c_size_t, count])
    if (present(masses)) fit = fit .and. size(masses, kind=c_size_t) == count
    if (present(softenings)) fit = fit .and. size(softenings, kind=c_size_t) == count
    if (present(ids)) fit = fit .and. size(ids, kind=c_size_t) == count
    if (present(types)) fit = fit .and. size(types, kind=c_size_t) == count
    if (fit) return
    write (message, "(a, i0, a, i0, a)") "the arrays must have the shape (3, ", count, ") or (", &
      count, ")"
    call fail(infall_bad_input, trim(message), stat, errmsg)
  end function

  ! The next three describe an array of their caller's, which must be a contiguous target.
  type(infall_array) function tensors(values) result(array)
    real(c_double), target :: values(:, :, :)
    array%rows = size(values, 3, c_size_t)
    array%columns = size(values, 1, c_size_t)*size(values, 2, c_size_t)
    array%row_stride = int(array%columns, c_ptrdiff_t)
    if (array%rows > 0 .and. array%columns > 0) array%data = c_loc(values(1, 1, 1))
  end function

  type(infall_array) function vectors(values) result(array)
    real(c_double), target, optional :: values(:, :)
    if (.not. present(values)) return
    array%rows = size(values, 2, c_size_t)
    array%columns = size(values, 1, c_size_t)
    array%row_stride = size(values, 1, c_ptrdiff_t)
    if (array%rows > 0 .and. array%columns > 0) array%data = c_loc(values(1, 1))
  end function

  type(infall_array) function scalars(values) result(array)
    real(c_double), target, optional :: values(:)
    if (.not. present(values)) return
    array%rows = size(values, kind=c_size_t)
    if (array%rows > 0) array%data = c_loc(values(1))
  end function

  ! Options come to exist when the first is set.
  type(c_ptr) function made(options)
    class(infall_options), intent(inout) :: options
    if (.not. c_associated(options%handle)) call report(infall_options_create(options%handle))
    made = options%handle
  end function

  type(c_ptr) function handle_of(options)
    type(infall_options), intent(in), optional :: options
    handle_of = c_null_ptr
    if (present(options)) handle_of = options%handle
  end function

  pure function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: to_c
    to_c = trim(text)//c_null_char
  end function

  function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(pointer, letters, [strlen(pointer)])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text = transfer(letters, text)
  end function

end module
