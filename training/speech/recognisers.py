"""The speech recognisers, by name."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from transformers import AutoModelForCTC, AutoProcessor

from speech.audio import SAMPLE_RATE, Audio
from speech.hypotheses import Hypothesis
from speech.whisper import WhisperRecogniser

Recogniser = Callable[[Sequence[Audio]], list[list[Hypothesis]]]


def _load_wav2vec2(device: torch.device) -> Recogniser:
    """One hypothesis for each clip, with the log probability of the best CTC path."""
    processor = AutoProcessor.from_pretrained("facebook/wav2vec2-base-960h")
    model = AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h").to(device)

    def transcribe_clip(clip: Audio) -> Hypothesis:
        values = processor(clip, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_values
        scores, tokens = model(values.to(device)).logits.log_softmax(-1).max(-1)
        return Hypothesis(processor.batch_decode(tokens)[0].lower(), scores.sum().item())

    return lambda clips: [[transcribe_clip(clip)] for clip in clips]


def _load_pocketsphinx(_device: torch.device) -> Recogniser:
    """One hypothesis for each clip, with its log posterior probability. The vocabulary is closed."""
    from pocketsphinx import Decoder

    decoder = Decoder(samprate=SAMPLE_RATE, loglevel="FATAL")

    def transcribe_clip(clip: Audio) -> list[Hypothesis]:
        decoder.start_utt()
        decoder.process_raw((clip * 32767).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        best = decoder.hyp()
        return [Hypothesis(best.hypstr, float(np.log(max(best.prob, 1e-300))))] if best else []

    return lambda clips: [transcribe_clip(clip) for clip in clips]


RECOGNISERS: dict[str, Callable[[torch.device], Recogniser]] = {
    "whisper-tiny": partial(WhisperRecogniser, "tiny"),
    "whisper-base": partial(WhisperRecogniser, "base"),
    "wav2vec2": _load_wav2vec2,
    "pocketsphinx": _load_pocketsphinx,
}
