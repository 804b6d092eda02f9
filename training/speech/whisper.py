"""Batched N-best decoding with Whisper.

The `generate` method of transformers copies the cross-attention keys and values for each beam, and reorders
them at each step. Here the beams of a clip share one copy, which makes the full 30 s context affordable.
A shorter context causes repetition loops.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AutoProcessor, WhisperForConditionalGeneration

from speech.audio import SAMPLE_RATE, Audio
from speech.hypotheses import Hypothesis

BEAM_COUNT = 8
_PROMPT = ("<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>")


class WhisperRecogniser:
    def __init__(self, size: str, device: torch.device) -> None:
        processor = AutoProcessor.from_pretrained(f"openai/whisper-{size}")
        self.tokenizer, self.extractor = processor.tokenizer, processor.feature_extractor
        self.device = device
        self.dtype = torch.float16 if device.type == "cuda" else torch.float32
        self.model = WhisperForConditionalGeneration.from_pretrained(f"openai/whisper-{size}").to(device, self.dtype)
        self.end_token: int = self.model.config.eos_token_id
        self.token_mask = torch.zeros(self.model.config.vocab_size, device=device)
        self.token_mask[self.model.generation_config.suppress_tokens] = -torch.inf
        self.token_mask[self.end_token + 1 :] = -torch.inf

    def _compute_log_mel(self, clips: Sequence[Audio]) -> Tensor:
        """Whisper's input features. The library's extractor pads on the CPU, which is slower than the model."""
        length = max(map(len, clips))
        audio = torch.from_numpy(np.stack([np.pad(clip, (0, length - len(clip))) for clip in clips])).to(self.device)
        audio = pad(audio, (0, self.extractor.n_samples - length))
        window = torch.hann_window(self.extractor.n_fft, device=self.device)
        spectrum = torch.stft(audio, len(window), self.extractor.hop_length, window=window, return_complex=True)
        filters = torch.from_numpy(self.extractor.mel_filters).to(audio)
        log_mel = (filters.T @ spectrum[..., :-1].abs().square()).clamp(min=1e-10).log10()
        return ((log_mel.maximum(log_mel.amax((1, 2), keepdim=True) - 8) + 4) / 4).to(self.dtype)

    def _split_heads(self, states: Tensor) -> Tensor:
        return torch.unflatten(states, -1, (self.model.config.decoder_attention_heads, -1)).transpose(1, 2)

    def _decode_step(self, tokens: Tensor, audio_cache: list[list[Tensor]], text_cache: list[list[Tensor]]) -> Tensor:
        """Return the next token's log probabilities for `tokens` (clip, beam, position); extend `text_cache`."""
        decoder = self.model.model.decoder
        states = decoder.embed_tokens(tokens[..., -1]) + decoder.embed_positions.weight[tokens.shape[-1] - 1]
        for layer, audio_keys_values, keys_values in zip(decoder.layers, audio_cache, text_cache, strict=True):
            attention = layer.self_attn
            normalized = layer.self_attn_layer_norm(states).flatten(0, 1)[:, None]
            for index, projection in enumerate((attention.k_proj, attention.v_proj)):
                keys_values[index] = torch.cat([keys_values[index], self._split_heads(projection(normalized))], 2)
            queries = self._split_heads(attention.q_proj(normalized))
            weights = (queries @ keys_values[0].mT * attention.head_dim**-0.5).softmax(-1)
            states = states + attention.out_proj((weights @ keys_values[1]).reshape(states.shape))
            attention = layer.encoder_attn
            queries = self._split_heads(attention.q_proj(layer.encoder_attn_layer_norm(states)))
            context = scaled_dot_product_attention(queries, audio_keys_values[0], audio_keys_values[1])
            states = states + attention.out_proj(context.transpose(1, 2).flatten(2))
            states = states + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(states))))
        logits: Tensor = self.model.proj_out(decoder.layer_norm(states))
        return logits.log_softmax(-1, dtype=torch.float32).add_(self.token_mask)

    def _search_beams(self, encoded: Tensor, max_token_count: int) -> tuple[Tensor, Tensor]:
        """Return the tokens and the total log probability of each beam, in descending order of probability."""
        clip_count, _, width = encoded.shape
        attentions = [layer.encoder_attn for layer in self.model.model.decoder.layers]
        audio_cache = [[self._split_heads(p(encoded)) for p in (a.k_proj, a.v_proj)] for a in attentions]
        empty = self._split_heads(encoded.new_zeros(clip_count * BEAM_COUNT, 0, width))
        text_cache = [[empty, empty] for _ in attentions]
        prompt = torch.tensor(self.tokenizer.convert_tokens_to_ids(list(_PROMPT)), device=self.device)
        tokens = prompt.expand(clip_count, BEAM_COUNT, -1)
        for length in range(1, len(prompt)):
            self._decode_step(tokens[..., :length], audio_cache, text_cache)
        scores = torch.full((clip_count, BEAM_COUNT), -torch.inf, device=self.device)
        scores[:, 0] = 0
        clip_indices = torch.arange(clip_count, device=self.device)[:, None]
        for step in range(max_token_count):
            finished = tokens[..., -1] == self.end_token
            if finished.all():
                break
            log_probabilities = self._decode_step(tokens, audio_cache, text_cache)
            if step == 0:
                log_probabilities[..., self.model.generation_config.begin_suppress_tokens] = -torch.inf
            gains, candidates = log_probabilities.topk(BEAM_COUNT)
            # A finished beam has one continuation: the end token, with probability 1.
            gains.masked_fill_(finished[..., None], -torch.inf)[..., 0].masked_fill_(finished, 0)
            candidates.masked_fill_(finished[..., None], self.end_token)
            scores, best = (scores[..., None] + gains).flatten(1).topk(BEAM_COUNT)
            parents = best // BEAM_COUNT
            tokens = torch.cat([tokens[clip_indices, parents], candidates.flatten(1).gather(1, best)[..., None]], -1)
            rows = (clip_indices * BEAM_COUNT + parents).flatten()
            text_cache = [[tensor[rows] for tensor in keys_values] for keys_values in text_cache]
        return tokens[..., len(prompt) :], scores

    def __call__(self, clips: Sequence[Audio]) -> list[list[Hypothesis]]:
        """Return the hypotheses of each clip, without the beams that reached the token limit."""
        encoded = self.model.model.encoder(self._compute_log_mel(clips)).last_hidden_state
        tokens, scores = self._search_beams(encoded, min(120, 12 + 5 * max(map(len, clips)) // SAMPLE_RATE))
        decode_tokens = self.tokenizer.backend_tokenizer.decode
        return [
            [
                Hypothesis(decode_tokens(beam[: beam.index(self.end_token)]), score)
                for beam, score in zip(beams, beam_scores, strict=True)
                if beam[-1] == self.end_token
            ]
            for beams, beam_scores in zip(tokens.tolist(), scores.tolist(), strict=True)
        ]
