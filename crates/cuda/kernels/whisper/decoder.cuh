// Whisper's decoder, for one token. Weights and caches are in half precision, and all sums in single.
// The structures are those of `fused/step.rs`.

namespace whisper {

// Every thread of the block gets the result.
template <typename Reduce> __device__ float over_block(float value, float nothing, Reduce reduce) {
    __shared__ float of_warps[32];
    value = reduce(value);
    __syncthreads();
    if (lane() == 0) of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    return reduce(lane() < blockDim.x / 32 ? of_warps[lane()] : nothing);
}

__device__ float block_sum(float value) { return over_block(value, 0, [](float each) { return warp_sum(each); }); }
__device__ float block_max(float value) { return over_block(value, -INFINITY, [](float each) { return warp_max(each); }); }

// Eight halves times eight floats.
__device__ float dot(const __half *halves, const float *floats) {
    const uint4 packed = __ldg(reinterpret_cast<const uint4 *>(halves));
    const __half2 *pairs = reinterpret_cast<const __half2 *>(&packed);
    float sum = 0;
#pragma unroll
    for (int at = 0; at < 2; at++) {
        const float2 a = __half22float2(pairs[2 * at]), b = __half22float2(pairs[2 * at + 1]);
        const float4 x = reinterpret_cast<const float4 *>(floats)[at];
        sum += a.x * x.x + a.y * x.y + b.x * x.z + b.y * x.w;
    }
    return sum;
}

struct Norm {
    const float *gain, *shift;  // Null for none.
    float epsilon;
};

struct Projection {
    const __half *weights;
    const float *bias;  // May be null.
    __half *cache;      // Where the result goes, `cache_stride` apart, if this is not null.
    int cache_stride, inputs, outputs;
    float scale;
};

struct Projections {
    Projection each[3];
};

struct Attention {
    const __half *keys, *values;
    const float *mask;  // May be null.
    // Keys lie position by position, and values channel by channel.
    int positions, key_stride, value_stride;
    float scale;
};

constexpr int HEAD = 64, MOST_INPUTS = 5120, MOST_POSITIONS = 1500;

extern "C" __global__ void embed(float *out, const __half *words, const int *token, const float *places, const int *place, int width) {
    for (int at = threadIdx.x; at < width; at += blockDim.x) out[at] = __half2float(words[(size_t)*token * width + at]) + places[*place * width + at];
}

// The blocks of each row of the grid make one projection of the same input. With `add`, `out` is added to.
extern "C" __global__ void project(float *out, const float *in, Norm norm, const __grid_constant__ Projections all, int gelu, int add) {
    __shared__ __align__(16) float input[MOST_INPUTS];
    const Projection &own = all.each[blockIdx.y];
    float sum = 0, squares = 0;
    for (int at = threadIdx.x; at < own.inputs; at += blockDim.x) sum += input[at] = in[at];
    if (norm.gain) {
        const float mean = block_sum(sum) / own.inputs;
        for (int at = threadIdx.x; at < own.inputs; at += blockDim.x) squares += (input[at] - mean) * (input[at] - mean);
        const float scale = 1 / sqrtf(block_sum(squares) / own.inputs + norm.epsilon);
        for (int at = threadIdx.x; at < own.inputs; at += blockDim.x) input[at] = (input[at] - mean) * scale * norm.gain[at] + norm.shift[at];
    }
    __syncthreads();
    for (int row = warp(); row < own.outputs; row += gridDim.x * blockDim.x / 32) {
        float value = 0;
#pragma unroll 4
        for (int at = 8 * lane(); at < own.inputs; at += 8 * 32) value += dot(own.weights + (size_t)row * own.inputs + at, input + at);
        value = (warp_sum(value) + (own.bias ? own.bias[row] : 0)) * own.scale;
        if (lane()) continue;
        if (gelu) value *= 0.5f * (1 + erff(value * 0.70710678f));
        if (own.cache) own.cache[(size_t)row * own.cache_stride] = __float2half(value);
        else out[row] = value + (add ? out[row] : 0);
    }
}

// A block of 16 warps for each head.
extern "C" __global__ __launch_bounds__(512) void attend_once(float *out, const float *queries, Attention to) {
    __shared__ __align__(16) float query[HEAD];
    __shared__ float scores[MOST_POSITIONS];
    const int head = blockIdx.x * HEAD;
    if (threadIdx.x < HEAD) query[threadIdx.x] = queries[head + threadIdx.x];
    __syncthreads();
    float most = -INFINITY, total = 0;
    for (int at = threadIdx.x; at < to.positions; at += blockDim.x) {
        float score = 0;
#pragma unroll
        for (int channel = 0; channel < HEAD; channel += 8) score += dot(to.keys + (size_t)at * to.key_stride + head + channel, query + channel);
        most = fmaxf(most, scores[at] = score * to.scale + (to.mask ? to.mask[at] : 0));
    }
    most = block_max(most);
    for (int at = threadIdx.x; at < to.positions; at += blockDim.x) total += scores[at] = expf(scores[at] - most);
    total = block_sum(total);

    const int first = head + threadIdx.x / 32 * 4;
    float sums[4] = {};
#pragma unroll 8
    for (int at = lane(); at < to.positions; at += 32) {
#pragma unroll
        for (int next = 0; next < 4; next++) sums[next] += scores[at] * __half2float(to.values[(size_t)(first + next) * to.value_stride + at]);
    }
#pragma unroll
    for (int next = 0; next < 4; next++) {
        const float sum = warp_sum(sums[next]);
        if (lane() == 0) out[first + next] = sum / total;
    }
}

}  // namespace whisper
