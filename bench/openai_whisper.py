"""What openai-whisper makes of a clip, with the weights that mishear uses."""

import json
from pathlib import Path
from typing import Any

import numpy
import soundfile
import torch
import whisper
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

# From Transformers' names to OpenAI's, applied in order.
RENAMES = [
    ("model.", ""),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    (".layers.", ".blocks."),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
]


def load(name: str) -> Any:
    config, generation = (
        json.loads(Path(hf_hub_download(name, file)).read_text()) for file in ["config.json", "generation_config.json"]
    )
    sizes = [config["num_mel_bins"], 1500, config["d_model"], config["encoder_attention_heads"]]
    sizes += [config["encoder_layers"], config["vocab_size"], 448, config["d_model"]]
    model = whisper.Whisper(
        whisper.ModelDimensions(*sizes, config["decoder_attention_heads"], config["decoder_layers"])
    )
    weights = load_file(hf_hub_download(name, "model.safetensors"))
    for old, new in RENAMES:
        weights = {key.replace(old, new): value for key, value in weights.items()}
    model.load_state_dict(weights)
    heads = torch.zeros_like(model.alignment_heads.to_dense())
    for layer, head in generation["alignment_heads"]:
        heads[layer, head] = True
    model.alignment_heads = heads.to_sparse()
    return model


def transcribe(model: Any, clip: Path, **options: Any) -> dict[str, Any]:
    """Its result at temperature 0. `chosen` has each text token of greedy decoding, with its log probability."""
    chosen: list[tuple[int, float]] = []
    update = whisper.decoding.GreedyDecoder.update

    def recording(decoder: Any, tokens: Any, logits: Any, sums: Any) -> Any:
        best = logits[0].log_softmax(-1).max(-1)
        if best.indices < decoder.eot:
            chosen.append((int(best.indices), float(best.values)))
        return update(decoder, tokens, logits, sums)

    samples, _ = soundfile.read(clip, dtype=numpy.float32)
    whisper.decoding.GreedyDecoder.update = recording
    try:
        return {**model.transcribe(samples, temperature=0, fp16=False, **options), "chosen": chosen}
    finally:
        whisper.decoding.GreedyDecoder.update = update
