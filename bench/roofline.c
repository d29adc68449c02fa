/* What one core can do while the others are as busy: its quickest sums, and how fast it reads memory. */
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SUMS = 12, STEPS = 200 << 20, BYTES = 1 << 30, PASSES = 8, STREAMS = 4 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

/* The instructions add to one of twelve registers in turn, so that none waits for another. */
#define RATE(instructions, operations) ({ \
    double start = now(); \
    for (int step = 0; step < STEPS; step++) __asm__(".irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n" instructions "\n.endr"); \
    (double)STEPS * SUMS * operations / (now() - start) / 1e9; \
})

int main(void) {
    _mm256_zeroall();
    printf("AVX2: %.0f GFLOP/s in floats, %.0f GOP/s in 16-bit integers\n",
           RATE("vfmadd231ps %ymm12, %ymm13, %ymm\\sum", 16),
           RATE("vpmaddwd %ymm12, %ymm13, %ymm14\nvpaddd %ymm14, %ymm\\sum, %ymm\\sum", 32));
    if (__builtin_cpu_supports("avx512vnni"))
        printf("AVX-512 with VNNI: %.0f GFLOP/s in floats, %.0f GOP/s in 16-bit integers\n",
               RATE("vfmadd231ps %zmm12, %zmm13, %zmm\\sum", 32), RATE("vpdpwssd %zmm12, %zmm13, %zmm\\sum", 64));

    volatile char *memory = memset(malloc(BYTES), 1, BYTES);
    double start = now();
    for (int pass = 0; pass < PASSES; pass++)
        for (size_t at = 0; at < BYTES / STREAMS; at += 64)
            for (size_t stream = 0; stream < STREAMS; stream++) memory[stream * (BYTES / STREAMS) + at];
    printf("%.1f GB/s from memory\n", (double)PASSES * BYTES / (now() - start) / 1e9);
}
