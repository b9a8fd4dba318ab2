! SPDX-License-Identifier: LGPL-2.1-or-later
!
! Regions and counter sets for Fortran 2008. Compile this file with the program,
! and link with libperfctr-profile and libperfctr.
!
!     call perfctr_region_begin("solve")
!     call solve()
!     call perfctr_region_end()
!
! The calls are those of <perfctr/regions.h> and <perfctr/set.h>. Names lose their
! trailing blanks. As with ALLOCATE, a call that fails stops the program with a
! message, unless it has STAT; ERRMSG then gets the message.
!
! Procedures are RECURSIVE so that no compiler shares their variables among threads.
module perfctr
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit, int32, int64, real32, real64
  implicit none
  private

  public :: perfctr_region_begin, perfctr_region_end, perfctr_region_mark
  public :: perfctr_region_counter, perfctr_region_arg, perfctr_regions_enabled
  public :: perfctr_sampling_pause, perfctr_sampling_resume
  public :: perfctr_set, perfctr_set_open, perfctr_set_close, perfctr_set_size
  public :: perfctr_set_read, perfctr_set_reset, perfctr_set_pause, perfctr_set_resume

  ! What a read gives for an event that has no count.
  integer(int64), parameter, public :: perfctr_no_value = -1

  integer(c_int), parameter :: max_events = 32, target_process = 1, einval = 22, ebadf = 9

  type :: perfctr_set
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: nr_events = 0
  end type

  type, bind(c) :: set_options
    integer(c_size_t) :: size = 0
    integer(c_int) :: target = 0, pid = 0, flags = 0, kernel_reads = 0
    type(c_ptr) :: cpus = c_null_ptr, periods = c_null_ptr
    type(c_funptr) :: overflow = c_null_funptr
    type(c_ptr) :: overflow_data = c_null_ptr
    integer(c_int) :: overflow_signal = 0, ring_kb = 0, sample_flags = 0, reserved = 0
    integer(c_int64_t) :: max_samples = 0
  end type

  interface perfctr_region_counter
    module procedure counter_int32, counter_int64, counter_real32, counter_real64
  end interface

  interface perfctr_region_arg
    module procedure arg_int32, arg_int64, arg_real32, arg_real64, arg_text
  end interface

  interface
    subroutine c_end() bind(c, name="perfctr_region_end")
    end subroutine

    subroutine perfctr_sampling_pause() bind(c)
    end subroutine

    subroutine perfctr_sampling_resume() bind(c)
    end subroutine

    integer(c_int) function c_enabled() bind(c, name="perfctr_regions_enabled")
      import
    end function

    subroutine c_begin(name) bind(c, name="perfctr_region_begin")
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine

    subroutine c_mark(name) bind(c, name="perfctr_region_mark")
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine

    subroutine c_counter(name, number) bind(c, name="perfctr_region_counter")
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end subroutine

    subroutine c_arg_int(key, number) bind(c, name="perfctr_region_arg_int")
      import
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int64_t), value :: number
    end subroutine

    subroutine c_arg_real(key, number) bind(c, name="perfctr_region_arg_real")
      import
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), value :: number
    end subroutine

    subroutine c_arg_text(key, text) bind(c, name="perfctr_region_arg_text")
      import
      character(kind=c_char), intent(in) :: key(*), text(*)
    end subroutine

    type(c_ptr) function c_list_parse(names) bind(c, name="perfctr_event_list_parse")
      import
      character(kind=c_char), intent(in) :: names(*)
    end function

    type(c_ptr) function c_list_open(list, options) bind(c, name="perfctr_event_list_open")
      import
      type(c_ptr), value :: list
      type(set_options), intent(in) :: options
    end function

    subroutine c_list_free(list) bind(c, name="perfctr_event_list_free")
      import
      type(c_ptr), value :: list
    end subroutine

    subroutine c_close(set) bind(c, name="perfctr_set_close")
      import
      type(c_ptr), value :: set
    end subroutine

    integer(c_int) function c_size(set) bind(c, name="perfctr_set_size")
      import
      type(c_ptr), value :: set
    end function

    integer(c_int) function c_read(set, counts) bind(c, name="perfctr_set_read")
      import
      type(c_ptr), value :: set
      integer(c_int64_t), intent(out) :: counts(*)
    end function

    integer(c_int) function c_reset(set) bind(c, name="perfctr_set_reset")
      import
      type(c_ptr), value :: set
    end function

    integer(c_int) function c_pause(set) bind(c, name="perfctr_set_pause")
      import
      type(c_ptr), value :: set
    end function

    integer(c_int) function c_resume(set) bind(c, name="perfctr_set_resume")
      import
      type(c_ptr), value :: set
    end function

    type(c_ptr) function c_status_name(status) bind(c, name="perfctr_status_name")
      import
      integer(c_int), value :: status
    end function

    type(c_ptr) function c_error_message() bind(c, name="perfctr_error_message")
      import
    end function

    type(c_ptr) function c_errno() bind(c, name="__errno_location")
      import
    end function

    type(c_ptr) function c_strerror(error) bind(c, name="strerror")
      import
      integer(c_int), value :: error
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

  ! A pointer is bound at load time. A call would be bound inside the first region.
  procedure(c_end), pointer :: bound_end => c_end

contains

  recursive logical function perfctr_regions_enabled()
    perfctr_regions_enabled = c_enabled() /= 0
  end function

  recursive subroutine perfctr_region_begin(name)
    character(*), intent(in) :: name
    ! Not a concatenation, whose temporary would be freed inside the region.
    character(len_trim(name) + 1) :: terminated

    if (c_enabled() == 0) return
    terminated = name
    terminated(len(terminated):) = c_null_char
    call c_begin(terminated)
  end subroutine

  recursive subroutine perfctr_region_end()
    call bound_end()
  end subroutine

  recursive subroutine perfctr_region_mark(name)
    character(*), intent(in) :: name

    if (c_enabled() /= 0) call c_mark(trim(name)//c_null_char)
  end subroutine

  recursive subroutine counter_real64(name, number)
    character(*), intent(in) :: name
    real(real64), intent(in) :: number

    if (c_enabled() /= 0) call c_counter(trim(name)//c_null_char, number)
  end subroutine

  recursive subroutine counter_real32(name, number)
    character(*), intent(in) :: name
    real(real32), intent(in) :: number

    call counter_real64(name, real(number, real64))
  end subroutine

  recursive subroutine counter_int64(name, number)
    character(*), intent(in) :: name
    integer(int64), intent(in) :: number

    call counter_real64(name, real(number, real64))
  end subroutine

  recursive subroutine counter_int32(name, number)
    character(*), intent(in) :: name
    integer(int32), intent(in) :: number

    call counter_real64(name, real(number, real64))
  end subroutine

  recursive subroutine arg_int64(key, number)
    character(*), intent(in) :: key
    integer(int64), intent(in) :: number

    if (c_enabled() /= 0) call c_arg_int(trim(key)//c_null_char, number)
  end subroutine

  recursive subroutine arg_int32(key, number)
    character(*), intent(in) :: key
    integer(int32), intent(in) :: number

    call arg_int64(key, int(number, int64))
  end subroutine

  recursive subroutine arg_real64(key, number)
    character(*), intent(in) :: key
    real(real64), intent(in) :: number

    if (c_enabled() /= 0) call c_arg_real(trim(key)//c_null_char, number)
  end subroutine

  recursive subroutine arg_real32(key, number)
    character(*), intent(in) :: key
    real(real32), intent(in) :: number

    call arg_real64(key, real(number, real64))
  end subroutine

  recursive subroutine arg_text(key, text)
    character(*), intent(in) :: key, text

    if (c_enabled() /= 0) call c_arg_text(trim(key)//c_null_char, trim(text)//c_null_char)
  end subroutine

  ! Starts to count the calling thread, or with PROCESS every thread.
  recursive subroutine perfctr_set_open(set, events, process, stat, errmsg)
    type(perfctr_set), intent(out) :: set
    character(*), intent(in) :: events
    logical, intent(in), optional :: process
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(set_options) :: options
    type(c_ptr) :: list
    integer(c_int), pointer :: errno
    integer(c_int) :: error
    integer(int64) :: unwanted(max_events)

    options%size = c_sizeof(options)
    if (present(process)) then
      if (process) options%target = target_process
    end if
    call c_f_pointer(c_errno(), errno)
    list = c_list_parse(trim(events)//c_null_char)
    if (c_associated(list)) set%handle = c_list_open(list, options)
    error = errno
    call c_list_free(list)
    if (c_associated(set%handle)) then
      set%nr_events = c_size(set%handle)
      ! The first use of each call binds it, which must stay out of the counts.
      error = c_pause(set%handle)
      error = c_read(set%handle, unwanted)
      error = c_resume(set%handle)
      call perfctr_set_reset(set, stat, errmsg)
    else
      call fail(-error, "", c_error_message(), stat, errmsg)
    end if
  end subroutine

  recursive subroutine perfctr_set_close(set)
    type(perfctr_set), intent(inout) :: set

    call c_close(set%handle)
    set = perfctr_set()
  end subroutine

  ! The number of events; 0 unless the set is open.
  pure integer function perfctr_set_size(set)
    type(perfctr_set), intent(in) :: set

    perfctr_set_size = set%nr_events
  end function

  ! A count that is not exact is a failure too, with the status bits in STAT.
  recursive subroutine perfctr_set_read(set, counts, stat, errmsg)
    type(perfctr_set), intent(in) :: set
    integer(int64), intent(out), contiguous :: counts(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (set%nr_events == 0) then
      counts = perfctr_no_value
      call refuse_closed(stat, errmsg)
    else if (size(counts) < set%nr_events) then
      counts = perfctr_no_value
      call fail(-einval, "the array is too small for the set; give it an element for each event", &
                c_null_ptr, stat, errmsg)
    else
      call check(c_read(set%handle, counts), stat, errmsg)
    end if
  end subroutine

  recursive subroutine perfctr_set_reset(set, stat, errmsg)
    type(perfctr_set), intent(in) :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (set%nr_events == 0) call refuse_closed(stat, errmsg)
    if (set%nr_events /= 0) call check(c_reset(set%handle), stat, errmsg)
  end subroutine

  recursive subroutine perfctr_set_pause(set, stat, errmsg)
    type(perfctr_set), intent(in) :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (set%nr_events == 0) call refuse_closed(stat, errmsg)
    if (set%nr_events /= 0) call check(c_pause(set%handle), stat, errmsg)
  end subroutine

  recursive subroutine perfctr_set_resume(set, stat, errmsg)
    type(perfctr_set), intent(in) :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (set%nr_events == 0) call refuse_closed(stat, errmsg)
    if (set%nr_events /= 0) call check(c_resume(set%handle), stat, errmsg)
  end subroutine

  recursive subroutine refuse_closed(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call fail(-ebadf, "the set is not open; call perfctr_set_open first", c_null_ptr, stat, errmsg)
  end subroutine

  recursive subroutine check(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (status == 0) then
      if (present(stat)) stat = 0
    else if (status < 0) then
      call fail(status, "cannot read the counters: ", c_strerror(-status), stat, errmsg)
    else
      call fail(status, "the counts are not exact, but ", c_status_name(status), stat, errmsg)
    end if
  end subroutine

  ! The message is START and then REST, which is a C string or null.
  recursive subroutine fail(status, start, rest, stat, errmsg)
    integer(c_int), intent(in) :: status
    character(*), intent(in) :: start
    type(c_ptr), intent(in) :: rest
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), pointer :: letters(:)
    character(:), allocatable :: message

    message = start
    if (c_associated(rest)) then
      call c_f_pointer(rest, letters, [c_strlen(rest)])
      message = start//transfer(letters, repeat(" ", size(letters)))
    end if
    if (present(errmsg)) errmsg = message
    if (present(stat)) then
      stat = status
      return
    end if
    write (error_unit, "(2a)") "perfctr: ", message
    flush (error_unit)
    error stop 1
  end subroutine

end module
