! SPDX-License-Identifier: LGPL-2.1-or-later
! For an exact guest. Prints a name and a number on each line, for counts.py to judge.
program sets
  use, intrinsic :: iso_fortran_env, only: int64
  use omp_lib
  use perfctr
  implicit none
  type(perfctr_set) :: set, whole
  integer(int64) :: counts(2), own(0:1)
  integer :: stat, i

  call perfctr_set_open(set, "Instructions, PAPI_TOT_CYC  ")
  call perfctr_set_read(set, counts)
  print *, "empty", counts(1)
  print *, "size", perfctr_set_size(set)
  call perfctr_set_reset(set)
  call spin(100000)
  call perfctr_set_read(set, counts)
  print *, "once", counts(1)
  call perfctr_set_reset(set)
  call spin(100000)
  call perfctr_set_pause(set)
  call spin(100000)
  call perfctr_set_resume(set)
  call spin(100000)
  call perfctr_set_read(set, counts)
  print *, "twice", counts(1)
  call perfctr_set_read(set, counts(1:1), stat)
  print *, "too_small", stat
  call perfctr_set_close(set)

  call perfctr_set_open(whole, "instructions", process=.true.)
  !$omp parallel num_threads(2) private(set, counts)
  call perfctr_set_open(set, "instructions")
  call spin(100000 * (1 + 2 * omp_get_thread_num()))
  call perfctr_set_read(set, counts)
  own(omp_get_thread_num()) = counts(1)
  call perfctr_set_close(set)
  !$omp end parallel
  call perfctr_set_read(whole, counts)
  print *, "first", own(0)
  print *, "second", own(1)
  print *, "process", counts(1)
  call perfctr_set_close(whole)

  do i = 1, 1000
    call perfctr_region_begin("empty")
    call perfctr_region_end()
  end do

contains

  subroutine spin(turns)
    integer, value :: turns
    integer, volatile :: left

    left = turns
    do while (left > 0)
      left = left - 1
    end do
  end subroutine
end program
