// What every kernel works on.

// Frames, each a row of channels. `View` in tensor.rs is the same. With no data it is an argument left out.
struct View {
    float *data;
    int rows, columns, stride;

    __device__ float &operator()(int row, int column) const { return data[(size_t)row * stride + column]; }
    __device__ float2 &pair(int row, int column) const { return reinterpret_cast<float2 &>((*this)(row, column)); }
};

// This thread's place in a view, for a kernel with a thread for each value. False past the end.
__device__ bool place(View view, int &row, int &column) {
    size_t at = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    row = at / view.columns, column = at % view.columns;
    return row < view.rows;
}

// For a kernel with a warp for each piece of work.
__device__ int warp() { return (blockIdx.x * blockDim.x + threadIdx.x) / 32; }
__device__ int lane() { return threadIdx.x % 32; }

template <typename Number> __device__ Number warp_sum(Number value) {
    for (int step = 16; step; step /= 2) value += __shfl_xor_sync(~0u, value, step);
    return value;
}

__device__ float leaky(float value, float slope) { return fmaxf(value, value * slope); }
