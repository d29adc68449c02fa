/* A stand-in for CUDA, cuBLAS and cuDNN that computes nothing, and counts what Kokoro's graphs ask of them.
 * The values that the host reads back give each phoneme two frames, about as in real speech, and make a noise. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { TO_CARD = 1, TO_HOST = 2 };

static _Atomic size_t allocated, kernels, calls, copies, copied;

__attribute__((destructor)) static void report(void) {
    if (kernels) printf("%zu %zu %zu %zu %zu\n", +allocated, +kernels, +calls, +copies, +copied);
}

int cudaMalloc(void **memory, size_t size) {
    allocated += size;
    *memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return *memory == MAP_FAILED;
}

int cudaMemcpy(void *to, const void *from, size_t size, int kind) {
    /* What is copied before the first kernel is the weights. */
    if (kernels && (kind == TO_CARD || kind == TO_HOST)) copies += 1, copied += size;
    for (size_t at = 0; kind == TO_HOST && at < size / sizeof(float); at++) ((float *)to)[at] = -3.1 + rand() % 100 / 500.0;
    return 0;
}

int cudaMemcpyAsync(void *to, const void *from, size_t size, int kind) { return cudaMemcpy(to, from, size, kind); }
int __cudaPushCallConfiguration(void) { kernels += 1; return 0; }
int cublasSgemm_v2(void) { calls += 1; return 0; }
int cublasSgemmBatched(void) { calls += 1; return 0; }
int cublasSgemmStridedBatched(void) { calls += 1; return 0; }
int cublasSgeam(void) { calls += 1; return 0; }
int cudnnReduceTensor(void) { calls += 1; return 0; }
int cudnnRNNForward(void) { calls += 1; return 0; }

/* The places are those in cudaDeviceProp, as ints. */
int cudaGetDeviceProperties(int *card) {
    enum { WARP = 77, THREADS = 80, BLOCK = 81, GRID = 84, MAJOR = 90, PROCESSORS = 96, KNOWN = 98 };
    memset(card, 0, KNOWN * sizeof(int));
    card[WARP] = 32, card[THREADS] = 1024, card[MAJOR] = 9, card[PROCESSORS] = card[PROCESSORS + 1] = 132;
    for (int axis = 0; axis < 3; axis++) card[BLOCK + axis] = 1024, card[GRID + axis] = 65535;
    return 0;
}

/* The places are those in cudaFuncAttributes. */
int cudaFuncGetAttributes(int *kernel) {
    enum { THREADS = 6, PTX_VERSION = 8, BINARY_VERSION = 9 };
    kernel[THREADS] = 1024, kernel[PTX_VERSION] = kernel[BINARY_VERSION] = 90;
    return 0;
}

/* The numbers are those of cudaDeviceAttr. */
int cudaDeviceGetAttribute(int *value, int attribute) {
    enum { WARP = 10, MAJOR = 75, MINOR = 76 };
    *value = attribute == WARP ? 32 : attribute == MAJOR ? 9 : attribute == MINOR ? 0 : 1024;
    return 0;
}

int cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks) { *blocks = 2; return 0; }
int cudaGetDeviceProperties_v2(int *card) { return cudaGetDeviceProperties(card); }
int cudaGetDeviceCount(int *count) { *count = 1; return 0; }
int cudaGetDevice(int *number) { *number = 0; return 0; }
int cudaMemGetInfo(size_t *free, size_t *total) { *free = *total = 80UL << 30; return 0; }
int cudaMallocHost(void **memory, size_t size) { return !(*memory = malloc(size + 1)); }
int cudaStreamCreateWithFlags(void **stream) { *stream = stream; return 0; }
int cudaStreamIsCapturing(void *stream, int *status) { *status = 0; return 0; }
int cublasCreate_v2(void **handle) { *handle = handle; return 0; }
int cudnnCreate(void **handle) { *handle = handle; return 0; }
size_t cudnnGetVersion(void) { return 91900; }
int cudnnDropoutGetStatesSize(void *handle, size_t *size) { *size = 1; return 0; }
int cudnnGetReductionIndicesSize(void *handle, void *how, void *in, void *out, size_t *size) { *size = 0; return 0; }
int cudnnGetReductionWorkspaceSize(void *handle, void *how, void *in, void *out, size_t *size) { *size = 0; return 0; }

int cudnnGetRNNTempSpaceSizes(void *handle, void *rnn, int mode, void *in, size_t *work, size_t *reserve) {
    *work = *reserve = 1;
    return 0;
}

int cudnnGetTensorNdDescriptor(void *tensor, int most, int *type, int *count, int *lengths, int *strides) {
    *type = 0, *count = most;
    for (int axis = 0; axis < most; axis++) lengths[axis] = strides[axis] = 1;
    return 0;
}
