// What decoder.rs needs of whisper.cpp's decoder and its public interface hides: several hypotheses in one step, and
// the weights of its attention. The header is the first part of whisper.cpp's own source, which build.rs cuts out.

#include "whisper-private.h"

#include "ggml-impl.h"

// The included functions log only failures that they also return.
static void whisper_log_internal(ggml_log_level, const char *, ...) {}

extern "C" {

void mishear_encode_positions(whisper_state * state, int positions) {
    state->exp_n_audio_ctx = positions;
}

int mishear_last_advance(const whisper_state * state) {
    return state->decoders[0].seek_delta;
}

bool mishear_reserve_cells(const whisper_context * context, whisper_state * state, int cells) {
    if (state->kv_self.size >= uint32_t(cells)) {
        return true;
    }
    const auto & sizes = context->model.hparams;
    whisper_kv_cache larger;
    if (!whisper_kv_cache_init(larger, state->backends[0], context->itype, sizes.n_text_state, sizes.n_text_layer, GGML_PAD(cells, 256))) {
        return false;
    }
    whisper_kv_cache_free(state->kv_self);
    state->kv_self = std::move(larger);
    return true;
}

ggml_cgraph * mishear_decoder_graph(whisper_context * context, whisper_state * state, int first_cell, int tokens) {
    whisper_batch batch = {};
    batch.n_tokens = tokens;
    state->kv_self.head = first_cell;
    state->kv_self.n = first_cell + tokens;
    return whisper_build_graph_decoder(*context, *state, batch, false, false);
}

bool mishear_allocate(whisper_state * state, ggml_cgraph * graph, int nodes) {
    graph->n_nodes = nodes;
    return ggml_backend_sched_alloc_graph(state->sched_decode.sched, graph);
}

bool mishear_compute(whisper_state * state, ggml_cgraph * graph, int threads) {
    return ggml_graph_compute_helper(state->sched_decode.sched, graph, threads);
}

}
