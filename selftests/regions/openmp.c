// SPDX-License-Identifier: LGPL-2.1-or-later
/* LLVM's OpenMP runtime reports each parallel region to ITT as a frame. */
int main(void)
{
	int turns = 0;

	for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(2) reduction(+ : turns)
		turns++;
	}
	return turns != 10;
}
