! The Fortran module on each type, and what it refuses. A line is printed for each refusal.
program fortran_checks
    use, intrinsic :: iso_fortran_env
    use weft
    implicit none
    ! [4 1; 2 3], with its first entry given in two parts.
    integer(int64), parameter :: rows(*) = [2, 1, 1, 2, 1], columns(*) = [2, 1, 2, 1, 1]
    real(real64), parameter :: values(*) = [3, 1, 1, 2, 3], b(*) = [6, 8]
    complex(real64), parameter :: i = (0, 1)
    type(weft_solver) :: solver
    real(real64) :: x(4)
    real(real32) :: single(2)
    complex(real64) :: z(2)
    complex(real32) :: w(2)
    real(real64), target :: nodes(7, 2) = 0
    integer :: stat

    call solver%solve(b, x(:2), stat)
    call refused(WEFT_INVALID_VALUE)
    call solver%create_from_triplets(2, rows, columns, real(values, real32))
    call solver%solve(real(b, real32), single)
    if (any(abs(single - [1, 2]) > 1e-4)) error stop "single precision"
    call solver%create_from_triplets(2, rows, columns, i * values)
    call solver%solve(i * i * b, z)
    if (any(abs(z - i * [1, 2]) > 1e-7)) error stop "complex"
    call solver%create_from_triplets(2, rows, columns, cmplx(values, kind=real32))
    call solver%solve(cmplx(b, kind=real32), w)
    if (any(abs(w - [1, 2]) > 1e-4)) error stop "single complex"

    call solver%create([1_int64, 3_int64, 5_int64], [2, 1, 1, 2], [1d0, 4d0, 2d0, 3d0])
    call solver%solve(b, x(3:))
    if (any(abs(x(3:) - [1, 2]) > 1e-7) .or. solver%residual > 1e-8) error stop "rows"

    call solver%solve(b, x(::2), stat)
    call refused(WEFT_INVALID_VALUE)
    call solver%solve(b, x, stat)
    call refused(WEFT_INVALID_VALUE)
    call solver%solve([6, 8], x(:2), stat)
    call refused(WEFT_INVALID_VALUE)
    call solver%update(values, stat)
    call refused(WEFT_INVALID_VALUE)
    call solver%update([1d0, 1d0, 1d0, 1d0])
    call solver%solve(b, x(:2), stat)
    call refused(WEFT_NOT_CONVERGED)
    call solver%set("tolerance", "1", stat)
    call refused(WEFT_INVALID_VALUE)
    call solver%create([1, 2], [0], [1d0], stat=stat)
    call refused(WEFT_INVALID_VALUE)
    call solver%create([1, 2], [1], [1d0], device="abacus", stat=stat)
    call refused(WEFT_INVALID_DEVICE)
    call solver%set("precond", "amg")
    call solver%set_vectors("coordinates", nodes)
    call solver%create([1, 2], [1], [1d0], stat=stat)
    call refused(WEFT_INVALID_VALUE)
    call solver%destroy()
    call solver%create([1, 2], [1, 1], [1d0])

contains

    subroutine refused(expected)
        integer, intent(in) :: expected
        print '(a)', weft_message()
        if (stat /= expected) error stop "the status is wrong"
    end subroutine

end program
