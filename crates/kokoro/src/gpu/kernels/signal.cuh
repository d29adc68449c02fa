// From the pitch to the spectrum of its harmonics, and from the generator's spectrum to samples.

constexpr int WINDOW = 20, HOP = 5, FREQUENCIES = WINDOW / 2 + 1;
// The samples to a frame of the pitch.
constexpr int FRAME = 300;
constexpr float PI = 3.1415927410125732f;

// A thread for each harmonic. Phases grow large, so each step is rounded as in the ONNX graph.
extern "C" __global__ void phases(View out, View pitch) {
    const int harmonic = threadIdx.x;
    float turns = 0;
    for (int row = 0; row < out.rows; row++) {
        const float step = pitch(row, 0) * (harmonic + 1) / 24000;
        turns += step - floorf(step);
        out(row, harmonic) = turns * 2 * PI * FRAME;
    }
}

// The harmonics, mixed into one signal.
extern "C" __global__ void excite(View out, View pitch, View phases, View weights, View bias) {
    int sample, column;
    if (!place(out, sample, column)) return;
    const float at = fminf(fmaxf((sample + 0.5f) / FRAME - 0.5f, 0), phases.rows - 1);
    const int before = at, after = min(before + 1, phases.rows - 1);
    const float share = at - before;
    float sum = 0;
    for (int harmonic = 0; harmonic < phases.columns && pitch(sample / FRAME, 0) > 10; harmonic++) {
        const float phase = __fmul_rn(phases(before, harmonic), 1 - share) + __fmul_rn(phases(after, harmonic), share);
        sum += sinf(phase) * 0.1f * weights(harmonic, 0);
    }
    out(sample, 0) = tanhf(sum + bias(0, 0));
}

// Magnitudes and then phases, settled as model/signals.rs tells. `margin` silent frames stand at each end.
// `basis` has a row for each frequency: the real and the imaginary weight of each sample.
extern "C" __global__ void analyse(View out, View samples, View basis, float empty, int margin) {
    int row, frequency;
    if (!place({nullptr, out.rows, FREQUENCIES}, row, frequency)) return;
    float real = 0, imaginary = 0;
    for (int at = 0; at < WINDOW && row >= margin && row < out.rows - margin; at++) {
        const int mirrored = abs((row - margin) * HOP + at - WINDOW / 2);
        const float sample = samples(min(mirrored, 2 * (samples.rows - 1) - mirrored), 0);
        real += sample * basis(frequency, 2 * at), imaginary += sample * basis(frequency, 2 * at + 1);
    }
    const float magnitude = sqrtf(real * real + imaginary * imaginary);
    out(row, frequency) = magnitude;
    out(row, FREQUENCIES + frequency) = magnitude < empty ? 0 : imaginary == 0 && real < 0 ? PI : atan2f(imaginary, real);
}

// The inverse transform. As in the ONNX graph, only the first window's samples are divided by `window_sum`.
extern "C" __global__ void synthesise(View out, View spectrum, View basis, View window_sum) {
    int sample, column;
    if (!place(out, sample, column)) return;
    const int at = sample + WINDOW / 2;
    float sum = 0;
    for (int frame = min(at / HOP, spectrum.rows - 1); frame >= 0 && at - frame * HOP < WINDOW; frame--) {
        for (int frequency = 0; frequency < FREQUENCIES; frequency++) {
            float sine, cosine;
            sincosf(sinf(spectrum(frame, FREQUENCIES + frequency)), &sine, &cosine);
            const int tap = at - frame * HOP;
            sum += expf(spectrum(frame, frequency)) * (cosine * basis(frequency, tap) + sine * basis(FREQUENCIES + frequency, tap));
        }
    }
    out(sample, 0) = (at < WINDOW ? sum / window_sum(0, at) : sum) * (WINDOW / HOP);
}
