// Normalisation, over a frame's channels or over a channel's frames.

// A warp for each frame.
extern "C" __global__ void layer_norm(View out, View in, View gain, View shift, float epsilon, float slope) {
    const int row = warp();
    if (row >= in.rows) return;
    float sum = 0, squares = 0;
    for (int at = lane(); at < in.columns; at += 32) sum += in(row, at);
    const float mean = warp_sum(sum) / in.columns;
    for (int at = lane(); at < in.columns; at += 32) squares += (in(row, at) - mean) * (in(row, at) - mean);
    const float scale = 1 / sqrtf(warp_sum(squares) / in.columns + epsilon);
    for (int at = lane(); at < in.columns; at += 32) out(row, at) = leaky((in(row, at) - mean) * scale * gain(0, at) + shift(0, at), slope);
}

// A thread for each channel of each stretch of `frames` frames. It gives their sum, and the sum of their squares.
extern "C" __global__ void moments(double2 *out, View in, int frames) {
    const int channel = blockIdx.y * blockDim.x + threadIdx.x, first = blockIdx.x * frames, end = min(first + frames, in.rows);
    if (channel >= in.columns) return;
    double sum = 0, squares = 0;
#pragma unroll 16
    for (int row = first; row < end; row++) {
        const double value = in(row, channel);
        sum += value, squares += value * value;
    }
    out[(size_t)channel * gridDim.x + blockIdx.x] = {sum, squares};
}

// A warp for each channel. It gives the scale and the shift that normalise it, and then steer it by the style.
extern "C" __global__ void styled_affine(View out, const double2 *moments, int stretches, int frames, View style, View weights, View bias) {
    const int channel = warp(), channels = out.columns;
    if (channel >= channels) return;
    double sum = 0, squares = 0;
    for (int at = lane(); at < stretches; at += 32) {
        const double2 stretch = moments[(size_t)channel * stretches + at];
        sum += stretch.x, squares += stretch.y;
    }
    auto steer = [&](int row) {
        float product = 0;
        for (int at = lane(); at < style.columns; at += 32) product += weights(row, at) * style(0, at);
        return warp_sum(product) + bias(0, row);
    };
    const double mean = warp_sum(sum) / frames, variance = fmax(warp_sum(squares) / frames - mean * mean, 0.0);
    const double scale = (1 + steer(channel)) / sqrt(variance + 1e-5), shift = steer(channels + channel) - scale * mean;
    if (lane() == 0) out(0, channel) = scale, out(1, channel) = shift;
}
