// Kokoro's kernels, as one module. No sum is taken with atomics, so one card always gives the same samples.

#include "view.cuh"

#include "convolution.cuh"
#include "layers.cuh"
#include "norms.cuh"
#include "signal.cuh"
