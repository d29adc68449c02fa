// The layers that are neither a convolution nor a norm.

// Row t is the table's row `rows[t]`, or its row t if there are no `rows`.
extern "C" __global__ void gather(View out, View table, const int *rows, View added) {
    int row, column;
    if (place(out, row, column)) out(row, column) = table(rows ? rows[row] : row, column) + (added.data ? added(row, column) : 0);
}

constexpr int HEAD = 64, MOST_TOKENS = 512;

// A warp for each head of each token, in blocks of four. A row of `in` has the queries, then the keys, then the values.
extern "C" __global__ void attend(View out, View in) {
    __shared__ float all_scores[4][MOST_TOKENS];
    const int heads = out.columns / HEAD, token = warp() / heads, head = warp() % heads * HEAD;
    if (token >= in.rows) return;
    float *scores = all_scores[threadIdx.x / 32], most = -INFINITY, total = 0;
    const float4 *query = reinterpret_cast<float4 *>(&in(token, head));
    for (int other = lane(); other < in.rows; other += 32) {
        const float4 *key = reinterpret_cast<float4 *>(&in(other, out.columns + head));
        float score = 0;
        for (int at = 0; at < HEAD / 4; at++) {
            const float4 a = query[at], b = key[at];
            score += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
        }
        most = fmaxf(most, scores[other] = score / sqrtf(HEAD));
    }
    for (int step = 16; step; step /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, step));
    for (int other = lane(); other < in.rows; other += 32) total += scores[other] = expf(scores[other] - most);
    total = warp_sum(total);
    __syncwarp();
    float2 sum = {};
#pragma unroll 8
    for (int other = 0; other < in.rows; other++) {
        const float2 value = in.pair(other, 2 * out.columns + head + 2 * lane());
        sum.x += scores[other] * value.x, sum.y += scores[other] * value.y;
    }
    out.pair(token, head + 2 * lane()) = {sum.x / total, sum.y / total};
}

constexpr int HIDDEN = 256, GATES = 4 * HIDDEN;

__device__ float sigmoid(float x) { return 1 / (1 + expf(-x)); }

// A block for each direction, and a thread for each gate, in ONNX's order: input, output, forget, cell.
// `in` has what the inputs give to the gates. `weights` is [direction][state / 4][gate].
extern "C" __global__ __launch_bounds__(GATES) void recur(View out, View in, const float4 *weights) {
    __shared__ __align__(16) float state[HIDDEN];
    __shared__ float gates[GATES];
    const int backward = blockIdx.x, own = threadIdx.x;
    weights += backward * HIDDEN / 4 * GATES + own;
    float cell = 0;
    if (own < HIDDEN) state[own] = 0;
    for (int step = 0; step < in.rows; step++) {
        const int row = backward ? in.rows - 1 - step : step;
        float sum = in(row, backward * GATES + own);
        __syncthreads();
#pragma unroll 8
        for (int at = 0; at < HIDDEN / 4; at++) {
            const float4 a = __ldg(weights + at * GATES), b = reinterpret_cast<float4 *>(state)[at];
            sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
        }
        gates[own] = own < 3 * HIDDEN ? sigmoid(sum) : tanhf(sum);
        __syncthreads();
        if (own < HIDDEN) {
            cell = gates[2 * HIDDEN + own] * cell + gates[own] * gates[3 * HIDDEN + own];
            out(row, backward * HIDDEN + own) = state[own] = gates[HIDDEN + own] * tanhf(cell);
        }
    }
}

// Activates, and doubles the frame rate with a transposed convolution of three taps for each channel.
extern "C" __global__ void double_rate(View out, View in, View affine, float slope, View weights, View bias) {
    int row, channel;
    if (!place(out, row, channel)) return;
    auto tap = [&](int frame, int tap) {
        return frame < in.rows ? leaky(in(frame, channel) * affine(0, channel) + affine(1, channel), slope) * weights(channel, tap) : 0;
    };
    out(row, channel) = (row % 2 ? tap(row / 2, 2) + tap(row / 2 + 1, 0) : tap(row / 2, 1)) + bias(0, channel);
}

// Halves the frame rate of one channel, with a convolution of three taps.
extern "C" __global__ void halve_rate(View out, View in, View weights, View bias) {
    int row, column;
    if (!place(out, row, column)) return;
    const float before = row ? in(2 * row - 1, 0) : 0;
    out(row, 0) = before * weights(0, 0) + in(2 * row, 0) * weights(0, 1) + in(2 * row + 1, 0) * weights(0, 2) + bias(0, 0);
}

// Adds `in`, which is mirrored at its start to be as long.
extern "C" __global__ void add_mirrored(View out, View in) {
    int row, column;
    if (place(out, row, column)) out(row, column) += in(abs(row - (out.rows - in.rows)), column);
}
