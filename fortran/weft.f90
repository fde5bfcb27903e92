! Weft's sparse solver for Fortran 2018, on 1-based arrays. See docs/fortran.md.
!
!     call solver%create(row_start, columns, values)
!     call solver%solve(b, x)
!
! Each procedure takes an optional `stat`, which gets 0 or one of the statuses below; weft_message()
! then gives the cause. Without `stat`, a failure stops the program with that message.
module weft
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: weft_solver, weft_message

    enum, bind(c)
        enumerator :: WEFT_OK = 0, WEFT_INVALID_VALUE, WEFT_INVALID_DEVICE, WEFT_OUT_OF_MEMORY, &
            WEFT_UNSUPPORTED, WEFT_BAD_FILE, WEFT_COMPILE_ERROR, WEFT_KERNEL_ERROR, &
            WEFT_DEVICE_ERROR, WEFT_NOT_CONVERGED
    end enum
    public :: WEFT_OK, WEFT_INVALID_VALUE, WEFT_INVALID_DEVICE, WEFT_OUT_OF_MEMORY, &
        WEFT_UNSUPPORTED, WEFT_BAD_FILE, WEFT_COMPILE_ERROR, WEFT_KERNEL_ERROR, &
        WEFT_DEVICE_ERROR, WEFT_NOT_CONVERGED

    ! The types of arrays. The first four are C's weft_scalar.
    enum, bind(c)
        enumerator :: F64 = 0, F32, C128, C64, I32, I64, OTHER
    end enum

    ! A handle: copies of it share one solver, which one of them must destroy.
    type :: weft_solver
        private
        integer(c_int64_t), public :: iterations = 0 ! of the latest solve
        real(c_double), public :: residual = 0       ! ||b - A x|| / ||b|| after it
        type(c_ptr) :: options = c_null_ptr, queue = c_null_ptr, matrix = c_null_ptr
        type(c_ptr) :: assembly = c_null_ptr, solver = c_null_ptr
        integer(c_int64_t) :: count = 0
        integer(c_int) :: scalar = OTHER
    contains
        procedure :: set, set_vectors, create, create_from_triplets, update, solve, destroy
    end type

    type, bind(c) :: vector
        type(c_ptr) :: values
        integer(c_int64_t) :: rows, cols, stride
        integer(c_int) :: scalar
    end type

    type, bind(c) :: entries
        integer(c_int64_t) :: rows, cols, count
        integer(c_int) :: scalar
        type(c_ptr) :: row_indices, offsets, columns, values
        integer(c_int) :: index_bytes, offset_bytes, base
    end type

    abstract interface
        subroutine destructor(handle) bind(c)
            import
            type(c_ptr), value :: handle
        end subroutine
    end interface
    procedure(destructor), bind(c, name="weft_options_destroy") :: options_destroy
    procedure(destructor), bind(c, name="weft_queue_destroy") :: queue_destroy
    procedure(destructor), bind(c, name="weft_matrix_destroy") :: matrix_destroy
    procedure(destructor), bind(c, name="weft_assembly_destroy") :: assembly_destroy
    procedure(destructor), bind(c, name="weft_solver_destroy") :: solver_destroy

    interface
        type(c_ptr) function c_message() bind(c, name="weft_message")
            import
        end function
        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
        integer(c_int) function weft_fail_with(status, message) bind(c)
            import
            integer(c_int), value :: status
            character(kind=c_char), intent(in) :: message(*)
        end function
        integer(c_int) function weft_options_create(options) bind(c)
            import
            type(c_ptr), intent(out) :: options
        end function
        integer(c_int) function weft_options_set(options, name, value) bind(c)
            import
            type(c_ptr), value :: options
            character(kind=c_char), intent(in) :: name(*), value(*)
        end function
        integer(c_int) function weft_options_set_vector(options, name, values) bind(c)
            import
            type(c_ptr), value :: options
            character(kind=c_char), intent(in) :: name(*)
            type(vector), value :: values
        end function
        integer(c_int) function weft_queue_create(device, queue) bind(c)
            import
            character(kind=c_char), intent(in), optional :: device(*)
            type(c_ptr), intent(out) :: queue
        end function
        integer(c_int) function weft_matrix_assemble(queue, list, matrix, assembly) bind(c)
            import
            type(c_ptr), value :: queue
            type(entries), intent(in) :: list
            type(c_ptr), intent(out) :: matrix, assembly
        end function
        integer(c_int) function weft_assembly_update(assembly, values) bind(c)
            import
            type(c_ptr), value :: assembly, values
        end function
        integer(c_int) function weft_solver_create(matrix, options, solver) bind(c)
            import
            type(c_ptr), value :: matrix, options
            type(c_ptr), intent(out) :: solver
        end function
        integer(c_int) function weft_solver_solve_column(solver, b, x, iterations, residual) bind(c)
            import
            type(c_ptr), value :: solver
            type(vector), value :: b, x
            integer(c_int64_t), intent(out) :: iterations
            real(c_double), intent(out) :: residual
        end function
    end interface

contains

    ! The cause of this thread's latest failure.
    function weft_message() result(message)
        character(:), allocatable :: message
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(c_message(), letters, [strlen(c_message())])
        allocate (character(size(letters)) :: message)
        message = transfer(letters, message)
    end function

    ! Sets an option for the next `create`, by its name on the command line: set("tol", "1e-10").
    subroutine set(self, name, value, stat)
        class(weft_solver), intent(inout) :: self
        character(*), intent(in) :: name, value
        integer, intent(out), optional :: stat
        integer(c_int) :: status
        status = WEFT_OK
        if (.not. c_associated(self%options)) status = weft_options_create(self%options)
        if (status == WEFT_OK) status = weft_options_set(self%options, c_text(name), c_text(value))
        call finish(status, stat)
    end subroutine

    ! The same for "coordinates", "near-null-space" or "null-space". The array is not copied, so it
    ! must be a target that outlives the solver.
    subroutine set_vectors(self, name, columns, stat)
        class(weft_solver), intent(inout) :: self
        character(*), intent(in) :: name
        real(c_double), intent(in), pointer :: columns(:, :)
        integer, intent(out), optional :: stat
        integer(c_int64_t) :: extent(2)
        integer(c_int) :: status
        extent = shape(columns, c_int64_t)
        status = WEFT_OK
        if (.not. c_associated(self%options)) status = weft_options_create(self%options)
        if (any(extent == 0) .or. .not. is_contiguous(columns)) &
            status = refuse(name//" is empty or a section with gaps")
        if (status == WEFT_OK) status = weft_options_set_vector(self%options, c_text(name), &
            vector(c_loc(columns), extent(1), extent(2), extent(1), F64))
        call finish(status, stat)
    end subroutine

    ! Copies a square matrix in compressed rows to the device, and does the set-up. Row i has the
    ! entries from row_start(i) to row_start(i + 1) - 1, in any order. Repeated ones are summed.
    subroutine create(self, row_start, columns, values, device, stat)
        class(weft_solver), intent(inout) :: self
        class(*), intent(in), target :: row_start(:), columns(:), values(:)
        character(*), intent(in), optional :: device
        integer, intent(out), optional :: stat
        type(vector) :: starts
        type(entries) :: list
        integer(c_int) :: status
        status = describe(row_start, "row_start", I32, I64, starts)
        if (status == WEFT_OK) status = list_entries(starts%rows - 1, columns, values, list)
        list%offsets = starts%values
        list%offset_bytes = storage_size(row_start) / 8
        if (status == WEFT_OK) status = set_up(self, list, device)
        call finish(status, stat)
    end subroutine

    ! The same for an n by n matrix in which values(k) is added at rows(k), columns(k).
    subroutine create_from_triplets(self, n, rows, columns, values, device, stat)
        class(weft_solver), intent(inout) :: self
        integer, intent(in) :: n
        class(*), intent(in), target :: rows(:), columns(:), values(:)
        character(*), intent(in), optional :: device
        integer, intent(out), optional :: stat
        type(vector) :: indices
        type(entries) :: list
        integer(c_int) :: status
        status = describe(rows, "rows", I32, I64, indices)
        if (size(rows) /= size(columns) .or. storage_size(rows) /= storage_size(columns)) &
            status = refuse("rows and columns differ in size or kind")
        if (status == WEFT_OK) status = list_entries(int(n, c_int64_t), columns, values, list)
        list%row_indices = indices%values
        if (status == WEFT_OK) status = set_up(self, list, device)
        call finish(status, stat)
    end subroutine

    ! Gives the matrix new values, in the order of the first ones.
    subroutine update(self, values, stat)
        class(weft_solver), intent(inout) :: self
        class(*), intent(in), target :: values(:)
        integer, intent(out), optional :: stat
        type(vector) :: new
        integer(c_int) :: status
        status = describe(values, "values", F64, C64, new)
        if (status == WEFT_OK .and. (new%rows /= self%count .or. new%scalar /= self%scalar)) &
            status = refuse("values differ in size or kind from those that created the solver")
        if (status == WEFT_OK) status = weft_assembly_update(self%assembly, new%values)
        call finish(status, stat)
    end subroutine

    ! Solves A x = b. With WEFT_NOT_CONVERGED, x is the best that was found.
    subroutine solve(self, b, x, stat)
        class(weft_solver), intent(inout) :: self
        class(*), intent(in), target :: b(:)
        class(*), intent(inout), target :: x(:)
        integer, intent(out), optional :: stat
        type(vector) :: right, unknown
        integer(c_int) :: status
        status = describe(b, "b", F64, C64, right)
        if (status == WEFT_OK) status = describe(x, "x", F64, C64, unknown)
        if (status == WEFT_OK) status = &
            weft_solver_solve_column(self%solver, right, unknown, self%iterations, self%residual)
        call finish(status, stat)
    end subroutine

    ! Frees everything, and forgets the options. The solver may then be created again.
    subroutine destroy(self)
        class(weft_solver), intent(inout) :: self
        call tear_down(self)
        call options_destroy(self%options)
        self%options = c_null_ptr
    end subroutine

    subroutine tear_down(self)
        type(weft_solver), intent(inout) :: self
        call solver_destroy(self%solver)
        call assembly_destroy(self%assembly)
        call matrix_destroy(self%matrix)
        call queue_destroy(self%queue)
        self = weft_solver(options=self%options)
    end subroutine

    integer(c_int) function set_up(self, list, device) result(status)
        type(weft_solver), intent(inout) :: self
        type(entries), intent(in) :: list
        character(*), intent(in), optional :: device
        call tear_down(self)
        self%count = list%count
        self%scalar = list%scalar
        if (present(device)) then
            status = weft_queue_create(c_text(device), self%queue)
        else
            status = weft_queue_create(queue=self%queue)
        end if
        if (status == WEFT_OK) &
            status = weft_matrix_assemble(self%queue, list, self%matrix, self%assembly)
        if (status == WEFT_OK) status = weft_solver_create(self%matrix, self%options, self%solver)
        if (status /= WEFT_OK) call tear_down(self)
    end function

    ! All of a list of entries but their rows.
    integer(c_int) function list_entries(n, columns, values, list) result(status)
        integer(c_int64_t), intent(in) :: n
        class(*), intent(in), target :: columns(:), values(:)
        type(entries), intent(out) :: list
        type(vector) :: indices, numbers
        status = describe(columns, "columns", I32, I64, indices)
        if (status == WEFT_OK) status = describe(values, "values", F64, C64, numbers)
        if (status /= WEFT_OK) return
        if (indices%rows /= numbers%rows) status = refuse("columns and values differ in size")
        list = entries(n, n, numbers%rows, numbers%scalar, c_null_ptr, c_null_ptr, indices%values, &
                       numbers%values, storage_size(columns) / 8, 0, 1)
    end function

    ! Finds an array's address and type, which must be among those from `first` to `last`.
    integer(c_int) function describe(array, name, first, last, found) result(status)
        class(*), intent(in), target :: array(:)
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: first, last
        type(vector), intent(out) :: found
        integer(c_int64_t) :: n
        integer(c_intptr_t) :: span
        type(c_ptr) :: back
        n = size(array, kind=c_int64_t)
        found = vector(c_null_ptr, n, 1, n, OTHER)
        select type (array)
        type is (real(c_double))
            found%scalar = F64
            if (n > 0) call take(c_loc(array(1)), c_loc(array(n)))
        type is (real(c_float))
            found%scalar = F32
            if (n > 0) call take(c_loc(array(1)), c_loc(array(n)))
        type is (complex(c_double_complex))
            found%scalar = C128
            if (n > 0) call take(c_loc(array(1)), c_loc(array(n)))
        type is (complex(c_float_complex))
            found%scalar = C64
            if (n > 0) call take(c_loc(array(1)), c_loc(array(n)))
        type is (integer(c_int32_t))
            found%scalar = I32
            if (n > 0) call take(c_loc(array(1)), c_loc(array(n)))
        type is (integer(c_int64_t))
            found%scalar = I64
            if (n > 0) call take(c_loc(array(1)), c_loc(array(n)))
        end select
        status = WEFT_OK
        if (found%scalar < first .or. found%scalar > last) then
            status = refuse(name//" must be "//trim(merge("integers       ", "real or complex", &
                                                          first == I32))//", of 32 or 64 bits")
        else if (n > 0) then
            span = transfer(back, span) - transfer(found%values, span)
            if (span /= (n - 1) * (storage_size(array) / 8)) &
                status = refuse(name//" is a section with gaps: pass a contiguous array")
        end if
    contains
        subroutine take(first_element, last_element)
            type(c_ptr), intent(in) :: first_element, last_element
            found%values = first_element
            back = last_element
        end subroutine
    end function

    integer(c_int) function refuse(cause)
        character(*), intent(in) :: cause
        refuse = weft_fail_with(WEFT_INVALID_VALUE, c_text(cause))
    end function

    function c_text(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1, c_char) :: c_text
        c_text = trim(text)//c_null_char
    end function

    subroutine finish(status, stat)
        integer(c_int), intent(in) :: status
        integer, intent(out), optional :: stat
        if (present(stat)) then
            stat = status
        else if (status /= WEFT_OK) then
            error stop "weft: "//weft_message()
        end if
    end subroutine

end module
