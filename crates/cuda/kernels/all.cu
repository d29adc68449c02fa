// The kernels of both engines, as one module. No sum is taken with atomics, so one card always gives the same results.

#include "warp.cuh"

#include "kokoro/view.cuh"

#include "kokoro/convolution.cuh"
#include "kokoro/layers.cuh"
#include "kokoro/norms.cuh"
#include "kokoro/signal.cuh"
#include "whisper/decoder.cuh"
