! Solves Poisson's equation on a square with 1-based compressed rows, then again with new values.
!
!     gfortran $(pkg-config --variable=fortran_module weft) poisson.f90 $(pkg-config --libs weft)
program poisson
    use, intrinsic :: iso_fortran_env, only: real64
    use weft
    implicit none
    integer, parameter :: side = 40, n = side**2
    integer :: row_start(n + 1), columns(5 * n), count, i, j, row
    real(real64) :: values(5 * n), b(n), u(n), centre
    type(weft_solver) :: solver

    count = 0
    do j = 1, side
        do i = 1, side
            row = i + side * (j - 1)
            row_start(row) = count + 1
            call add(row, 4)
            if (i > 1) call add(row - 1, -1)
            if (i < side) call add(row + 1, -1)
            if (j > 1) call add(row - side, -1)
            if (j < side) call add(row + side, -1)
        end do
    end do
    row_start(n + 1) = count + 1
    b = 1.0_real64 / (side + 1)**2

    call solver%set("tol", "1e-10")
    call solver%create(row_start, columns(:count), values(:count))
    call solver%solve(b, u)
    centre = maxval(u)
    print '(a, f6.4, a, i0, a)', "the peak is ", centre, ", after ", solver%iterations, " iterations"

    call solver%update(2 * values(:count))
    call solver%solve(b, u)
    print '(a, f6.4, a)', "twice the conductivity gives ", maxval(u) / centre, " of that"
    call solver%destroy()

contains

    subroutine add(column, value)
        integer, intent(in) :: column, value
        count = count + 1
        columns(count) = column
        values(count) = value
    end subroutine

end program
