// Every convolution and linear layer, on the tensor cores, with what comes just before and after it.
//
// A block of four warps makes 128 output channels of some frames. It takes 64 input channels at a time into shared
// memory, activated, and each tap reads them there. The weights lie in the order in which the warps need them.

#include <cuda_fp16.h>

// `Steps` in convolution.rs is the same.
struct Steps {
    View affine;    // Before: a row of scales and a row of shifts.
    View alpha;     // Then Snake with these, or else a leaky ReLU of `slope`.
    View residual;  // After: added to the product. Frame t takes its row t >> `residual_shift`.
    View total;     // Added last, after `scale`.
    float slope, scale;
    int residual_shift, gelu;
};

constexpr int CHUNK = 64;
// How far the last tap can be from the first.
constexpr int REACH = 50;

__device__ void multiply_add(float (&sums)[4], const unsigned (&frames)[4], unsigned first, unsigned second) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(frames[0]), "r"(frames[1]), "r"(frames[2]), "r"(frames[3]), "r"(first), "r"(second));
}

// 16 frames by 16 inputs, times the weights of 32 outputs.
__device__ void multiply_add(float (&sums)[4][4], const unsigned (&frames)[4], const uint4 (&weights)[2]) {
#pragma unroll
    for (int side = 0; side < 2; side++) {
        multiply_add(sums[2 * side], frames, weights[side].x, weights[side].y);
        multiply_add(sums[2 * side + 1], frames, weights[side].z, weights[side].w);
    }
}

__device__ void load_frames(unsigned (&frames)[4], const __half *from) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(frames[0]), "=r"(frames[1]), "=r"(frames[2]), "=r"(frames[3])
                 : "r"((unsigned)__cvta_generic_to_shared(from)));
}

// One input channel's way into the product.
struct Activation {
    float scale = 1, shift = 0, alpha = 0, one_over_alpha = 0, slope;

    __device__ Activation(const Steps &steps, int channel) : slope(steps.slope) {
        if (steps.affine.data) scale = steps.affine(0, channel), shift = steps.affine(1, channel);
        if (steps.alpha.data) alpha = steps.alpha(0, channel), one_over_alpha = 1 / alpha;
    }

    __device__ float operator()(float value) const {
        value = value * scale + shift;
        float sine = __sinf(alpha * value);
        return leaky(value, slope) + sine * sine * one_over_alpha;
    }
};

__device__ float gelu(float x) { return 0.5f * x * (1 + tanhf(0.7978845834732056f * (x + 0.044715f * x * x * x))); }

__device__ void finish(View out, View bias, const Steps &steps, int row, int column, float x, float y) {
    if (row >= out.rows || column >= out.columns) return;
    auto add = [&](float2 more) { x += more.x, y += more.y; };
    add(bias.pair(0, column));
    if (steps.gelu) x = gelu(x), y = gelu(y);
    if (steps.residual.data) add(steps.residual.pair(row >> steps.residual_shift, column));
    x *= steps.scale, y *= steps.scale;
    if (steps.total.data) add(steps.total.pair(row, column));
    out.pair(row, column) = {x, y};
}

// With two PARTS, each factor is a half-precision number and what that left out. The product is then nearly as exact
// as in single precision, for three times the work.
template <int TILES, int PARTS>
__device__ void convolve(View out, View in, const uint4 *weights, View bias, int taps, int dilation, int padding, const Steps &steps) {
    constexpr int ROWS = 16 * TILES, AT_ONCE = 8;
    // The 8 keeps the rows of one load in different banks.
    __shared__ __align__(16) __half window[PARTS][ROWS + REACH][CHUNK + 8];
    const int first_row = blockIdx.x * ROWS, own = threadIdx.x / 32, first_column = (blockIdx.y * 4 + own) * 32;
    const int chunks = (in.columns + CHUNK - 1) / CHUNK, seen = ROWS + (taps - 1) * dilation;
    weights += (size_t)first_column / 32 * chunks * taps * (4 * PARTS * 2 * 32) + lane();
    float sums[TILES][4][4] = {};

    for (int chunk = 0; chunk < chunks; chunk++) {
        const int channel = chunk * CHUNK + 2 * lane(), known = min(channel, in.columns - 2);
        const Activation even(steps, known), odd(steps, known + 1);
        auto is_there = [&](int row) { return channel == known && (unsigned)(first_row + row - padding) < (unsigned)in.rows; };
        __syncthreads();
        for (int start = own; start < seen; start += 4 * AT_ONCE) {
            float2 values[AT_ONCE];
#pragma unroll
            for (int at = 0, row = start; at < AT_ONCE; at++, row += 4)
                values[at] = row < seen && is_there(row) ? in.pair(first_row + row - padding, channel) : float2{};
#pragma unroll
            for (int at = 0, row = start; at < AT_ONCE; at++, row += 4) {
                if (row >= seen) break;
                float2 left = is_there(row) ? float2{even(values[at].x), odd(values[at].y)} : float2{};
#pragma unroll
                for (int part = 0; part < PARTS; part++) {
                    __half2 rounded = __float22half2_rn(left);
                    reinterpret_cast<__half2 *>(window[part][row])[lane()] = rounded;
                    left = {left.x - __low2float(rounded), left.y - __high2float(rounded)};
                }
            }
        }
        __syncthreads();
        if (first_column >= out.columns) continue;

        for (int tap = 0; tap < taps; tap++) {
            uint4 held[4][PARTS][2];
#pragma unroll
            for (int at = 0; at < 4 * PARTS * 2; at++, weights += 32) held[at / (2 * PARTS)][at / 2 % PARTS][at % 2] = __ldg(weights);
#pragma unroll
            for (int step = 0; step < 4; step++) {
#pragma unroll
                for (int tile = 0; tile < TILES; tile++) {
#pragma unroll
                    for (int part = 0; part < PARTS; part++) {
                        unsigned frames[4];
                        load_frames(frames, &window[part][16 * tile + tap * dilation + lane() % 16][16 * step + lane() / 16 * 8]);
#pragma unroll
                        for (int other = 0; other < PARTS - part; other++) multiply_add(sums[tile], frames, held[step][other]);
                    }
                }
            }
        }
    }

#pragma unroll
    for (int at = 0; at < TILES * 8; at++) {
        const int tile = at / 8, lower = at / 4 % 2, eighth = at % 4;
        const int row = first_row + 16 * tile + 8 * lower + lane() / 4, column = first_column + 8 * eighth + lane() % 4 * 2;
        finish(out, bias, steps, row, column, sums[tile][eighth][2 * lower], sums[tile][eighth][2 * lower + 1]);
    }
}

extern "C" __global__ __launch_bounds__(128, 2) void convolve_half(View out, View in, const uint4 *weights, View bias, int taps, int dilation, int padding, Steps steps) {
    convolve<8, 1>(out, in, weights, bias, taps, dilation, padding, steps);
}

extern "C" __global__ __launch_bounds__(128) void convolve_single(View out, View in, const uint4 *weights, View bias, int taps, int dilation, int padding, Steps steps) {
    convolve<2, 2>(out, in, weights, bias, taps, dilation, padding, steps);
}
