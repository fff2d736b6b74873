! Calls every procedure of the module, so that each interface is seen to match infall.h.
module fortran_test_field
  use, intrinsic :: iso_c_binding
  implicit none
contains
  ! A spring, whose stiffness is the context.
  integer(c_int) function spring(time, count, positions, accelerations, potentials, context) bind(c)
    real(c_double), value :: time
    integer(c_size_t), value :: count
    real(c_double), intent(in) :: positions(3, count)
    real(c_double), intent(out) :: accelerations(3, count), potentials(count)
    type(c_ptr), value :: context
    real(c_double), pointer :: stiffness
    call c_f_pointer(context, stiffness)
    accelerations = -stiffness*positions
    potentials = stiffness*sum(positions**2, 1)/2
    spring = merge(0, 1, time >= 0)
  end function
end module

program fortran_test
  use, intrinsic :: iso_c_binding
  use fortran_test_field
  use infall
  implicit none
  character(200) :: message
  integer :: stat

  call expect(verify(infall_version(), "0123456789.") == 0, "version")
  call test_solver()
  call test_floats()
  call test_snapshot()
  call test_simulation()
  call test_errors()
  print "(a)", "All tests passed"

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop "failed: "//what
  end subroutine

  ! From and into sections that are not contiguous.
  subroutine test_solver()
    integer, parameter :: n = 500
    real(c_double) :: bodies(4, n), found(4, n), exact(4, n), d(3), r, energy, error, far(1), tides(3, 3, 2)
    type(infall_options) :: options
    type(infall_solver) :: solver
    integer :: i, j
    bodies = reshape([(modulo(i**2*0.618034d0, 1d0), i=1, 4*n)], shape(bodies))
    exact = 0
    do i = 1, n
      do j = 1, n
        if (i == j) cycle
        d = bodies(1:3, j) - bodies(1:3, i)
        r = sqrt(sum(d**2) + 0.1d0**2)
        exact(:, i) = exact(:, i) + 2*bodies(4, j)*[d/r**3, -1/r]
      end do
    end do

    call options%set("accuracy", 1d-5)
    call options%set("G", 2)
    call options%set("kernel  ", "plummer  ")
    call options%set_stream(c_null_ptr)
    call solver%create(options)
    call solver%set_particles(2*bodies(1:3, :), bodies(4, :), softenings=spread(0.1d0, 1, n))
    call solver%move_particles(bodies(1:3, :))
    call solver%forces(found(1:3, :), found(4, :))
    call expect(all(norm2(found - exact, 1) < 1d-4*norm2(exact, 1)), "forces")
    call solver%potential_energy(energy)
    call expect(abs(energy/sum(bodies(4, :)*exact(4, :)/2) - 1) < 1d-5, "energy")
    call solver%check(error)
    call expect(error < 1d-5, "check")
    call solver%forces_at(reshape([1d6, 0d0, 0d0], [3, 1]), potentials=far)
    call expect(abs(far(1)/(-2d-6*sum(bodies(4, :))) - 1) < 1d-5, "points")
    call solver%set_particles(reshape([0d0, 0d0, 0d0, 0d0, 0d0, 2d0], [3, 2]), [4d0, 0d0])
    call solver%tides(tides)
    call expect(abs(tides(3, 3, 2) - 2) + abs(tides(1, 1, 2) + 1) < 1d-12, "tides")
    call solver%tides_at(reshape([1d0, 0d0, 0d0], [3, 1]), tides(:, :, 1:1), potentials=far)
    call expect(abs(tides(1, 1, 1) - 16) + abs(far(1) + 8) < 1d-12, "tides at points")
    call solver%destroy()
    call options%destroy()
  end subroutine

  subroutine test_floats()
    real(c_float), target :: x(2, 3), m(2), a(2, 3)
    type(infall_solver) :: solver
    x = 0
    x(2, 3) = 2
    m = [1, 8]
    call solver%create()
    call solver%set_particles(infall_array(c_loc(x), 2, 3, 1, 2, infall_float), &
                              infall_array(c_loc(m), 2, type=infall_float))
    call solver%forces(infall_array(c_loc(a), 2, 3, 1, 2, infall_float))
    call expect(all(abs(a(:, 3) - [2.0, -0.25]) < 1e-5), "floats")
    call solver%destroy()
  end subroutine

  subroutine test_snapshot()
    real(c_double) :: x(3, 2), read_x(3, 2), v(3, 2), energy
    integer(c_int64_t) :: ids(2)
    integer(c_int8_t) :: types(2)
    type(infall_snapshot) :: snapshot
    type(infall_header) :: header
    type(infall_options) :: options
    type(infall_solver) :: solver
    x = reshape([0, 0, 0, 0, 3, 4], shape(x))
    call snapshot%create(x, [1d0, 2d0], ids=[5_c_int64_t, 2_c_int64_t**40], &
                         types=[2_c_int8_t, 3_c_int8_t])
    call snapshot%set_header(infall_header(time=2, gravitational_constant=10, box=[9, 8, 7]))
    call options%set("format", "npy")
    call snapshot%save("fortran_test.out", options)
    call expect(index(snapshot%notes(), "not held: ") == 1, "notes")
    call snapshot%save("fortran_test.hdf5")
    call snapshot%load("fortran_test.hdf5   ")
    call expect(snapshot%count() == 2, "count")
    v = 1
    call snapshot%particles(read_x, velocities=v, ids=ids, types=types)
    call expect(norm2(read_x - x) + norm2(v) < 1d-15, "particles")
    call expect(all(ids == [5_c_int64_t, 2_c_int64_t**40]) .and. all(types == [2, 3]), "ids")
    call snapshot%header(header)
    call expect(norm2([header%time, header%box] - [2, 9, 8, 7]) < 1d-15, "header")
    call solver%create(snapshot=snapshot)
    call solver%potential_energy(energy)
    call expect(abs(energy + 4) < 1d-6, "the file's G")
    call solver%destroy()
    call options%destroy()
    call snapshot%destroy()
  end subroutine

  ! x = cos(2 t).
  subroutine test_simulation()
    real(c_double), target :: stiffness = 4
    real(c_double) :: x(3, 1), a(3, 1), phi(1), work
    type(infall_options) :: options
    type(infall_snapshot) :: snapshot
    type(infall_simulation) :: simulation
    type(infall_diagnostics) :: now
    x(:, 1) = [1, 0, 0]
    call options%set("dt", 0.002d0)
    call options%set_field(spring, c_loc(stiffness))
    call snapshot%create(x, [3d0])
    call simulation%create(snapshot, options)
    call simulation%step_towards(1d0)
    call snapshot%create(-x, [1d0], ids=[9_c_int64_t])
    call simulation%add(snapshot)
    call simulation%diagnostics(now)
    call expect(now%steps == 1 .and. now%count == 2 .and. abs(now%mass - 4) < 1d-9, "add")
    call simulation%remove([9_c_int64_t])
    call simulation%advance_to(1d0)
    call simulation%snapshot(snapshot)
    call snapshot%particles(x)
    call simulation%forces(a, phi)
    call simulation%diagnostics(now)
    call expect(abs(x(1, 1) - cos(2d0)) < 1d-4, "position")
    call expect(abs(a(1, 1) + 4*cos(2d0)) + abs(phi(1) - 2*cos(2d0)**2) < 1d-3, "field")
    call expect(abs(now%kinetic_energy + now%external_energy - 6) < 1d-3, "energy in the field")
    call expect(abs(now%momentum(1) + 6*sin(2d0)) < 1d-3, "momentum")
    call simulation%field_work(work)
    call expect(abs(work) < 1d-3, "the work of a steady field")
    call simulation%update(masses=[2d0], velocities=reshape([0d0, 3d0, 0d0], [3, 1]))
    call simulation%diagnostics(now)
    call expect(abs(now%kinetic_energy - 9) < 1d-12, "update")
    call simulation%destroy()
    call snapshot%destroy()
    call options%destroy()
  end subroutine

  subroutine expect_refusal(cause)
    character(*), intent(in) :: cause
    call expect(stat == infall_bad_input .and. index(message, cause) > 0, cause//": "//trim(message))
  end subroutine

  subroutine test_errors()
    real(c_double) :: transposed(5, 3) = 0, masses(5) = 1
    type(infall_options) :: options
    type(infall_snapshot) :: snapshot
    type(infall_solver) :: solver
    call options%set("box", [1d0, 2d0], stat, message)
    call expect_refusal("one positive length or three")
    call options%set_communicator(0, stat, message)
    call expect_refusal("MPI")
    call solver%forces(transposed, stat=stat, errmsg=message)
    call expect_refusal("'solver' is null")
    call solver%create(stat=stat)
    call expect(stat == infall_ok, "stat")
    call solver%set_particles(transposed, masses, stat=stat, errmsg=message)
    call expect_refusal("the positions are")
    call snapshot%create(transposed, masses, stat=stat, errmsg=message)
    call expect_refusal("the shape (3, 3)")
    call snapshot%load("fortran_test.absent", stat=stat, errmsg=message)
    call expect_refusal("cannot open")
    call solver%destroy()
    call options%destroy()
  end subroutine

end program
