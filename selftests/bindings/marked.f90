! SPDX-License-Identifier: LGPL-2.1-or-later
! Regions in an OpenMP team. With an argument, it opens that as a set instead.
program marked
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use omp_lib
  use perfctr
  implicit none
  character(40) :: name
  character(200) :: message
  type(perfctr_set) :: set
  integer(int64) :: counts(1)
  integer :: i, stat

  if (command_argument_count() > 0) then
    call get_command_argument(1, name)
    call perfctr_set_open(set, name, stat=stat, errmsg=message)
    print "(i0, 1x, a)", stat, trim(message)
    call perfctr_set_read(set, counts, stat, message)
    print "(i0, 1x, i0, 1x, a)", stat, counts, trim(message)
    call perfctr_set_close(set)
    call perfctr_set_open(set, name)
    stop
  end if

  name = "padded name"
  call perfctr_region_begin(name)
  call perfctr_region_arg("small", -3)
  call perfctr_region_arg("large", 2_int64**40)
  call perfctr_region_arg("single", 0.5)
  call perfctr_region_arg("double", 0.1_real64)
  call perfctr_region_arg("text", name)
  call perfctr_region_mark("here")
  call perfctr_region_counter("level", 7)
  call perfctr_sampling_pause()
  call perfctr_sampling_resume()
  call perfctr_region_end()

  !$omp parallel num_threads(4) private(name)
  name = "thread "//achar(iachar("0") + omp_get_thread_num())
  call perfctr_region_begin(name)
  !$omp do schedule(static)
  do i = 1, 4000
    call perfctr_region_begin("row")
    call perfctr_region_end()
  end do
  call perfctr_region_end()
  !$omp end parallel
  print "(l1)", perfctr_regions_enabled()
end program
