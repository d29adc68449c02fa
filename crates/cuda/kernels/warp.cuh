// The 32 threads that run in step.

#include <cuda_fp16.h>

// For a kernel with a warp for each piece of work.
__device__ int warp() { return (blockIdx.x * blockDim.x + threadIdx.x) / 32; }
__device__ int lane() { return threadIdx.x % 32; }

template <typename Number> __device__ Number warp_sum(Number value) {
    for (int step = 16; step; step /= 2) value += __shfl_xor_sync(~0u, value, step);
    return value;
}

__device__ float warp_max(float value) {
    for (int step = 16; step; step /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, step));
    return value;
}
