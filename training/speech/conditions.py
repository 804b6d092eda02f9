"""Acoustic conditions: additive noise, reverberation and a telephone channel."""

from collections.abc import Sequence

import numpy as np
from scipy import fft, signal

from speech.audio import SAMPLE_RATE, Audio

CONDITIONS = ("clean", "noise", "room", "phone")

_TELEPHONE_BAND = signal.butter(4, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos")
_MU = 255


def _normalize_peak(audio: Audio) -> Audio:
    return np.asarray(audio / (np.abs(audio).max() + 1e-9), np.float32)


def _generate_noise(length: int, other_clips: Sequence[Audio], rng: np.random.Generator) -> Audio:
    """Return babble mixed from `other_clips`, or noise with a colour between white and brown."""
    if other_clips and rng.random() < 0.35:
        talkers = [_normalize_peak(other_clips[index]) for index in rng.integers(len(other_clips), size=8)]
        tracks = [np.resize(np.roll(talker, rng.integers(len(talker))), length) for talker in talkers]
        return np.asarray(np.sum(tracks, axis=0), np.float32)
    size = fft.next_fast_len(length, real=True)
    gain = np.maximum(fft.rfftfreq(size, 1 / SAMPLE_RATE), 100) ** -rng.uniform(0, 1)
    return np.asarray(fft.irfft(fft.rfft(rng.standard_normal(size)) * gain, size)[:length], np.float32)


def _add_noise(audio: Audio, noise: Audio, snr_db: float) -> Audio:
    return np.asarray(audio + noise * audio.std() / (noise.std() + 1e-9) * 10 ** (-snr_db / 20), np.float32)


def _add_reverberation(audio: Audio, rng: np.random.Generator) -> Audio:
    """Convolve with an impulse response of RT60 0.2 to 0.7 s and direct-to-reverberant ratio 0 to 12 dB."""
    length = int(rng.uniform(0.2, 0.7) * SAMPLE_RATE)
    response = rng.standard_normal(length) * np.logspace(0, -3, length)
    response *= 10 ** (-rng.uniform(0, 12) / 20) / np.linalg.norm(response)
    response[0] = 1
    return np.asarray(signal.fftconvolve(audio, response)[: len(audio) + length // 2], np.float32)


def _apply_telephone_channel(audio: Audio) -> Audio:
    """Limit to 300-3,400 Hz and quantise to 8-bit mu-law at 8 kHz."""
    narrowband = _normalize_peak(signal.resample_poly(signal.sosfilt(_TELEPHONE_BAND, audio), 1, 2))
    levels = np.rint(np.log1p(_MU * np.abs(narrowband)) / np.log1p(_MU) * 127) / 127
    decoded = np.sign(narrowband) * np.expm1(levels * np.log1p(_MU)) / _MU
    return np.asarray(signal.resample_poly(decoded, 2, 1), np.float32)


def apply_condition(audio: Audio, condition: str, other_clips: Sequence[Audio], rng: np.random.Generator) -> Audio:
    """Return `audio` in `condition`, at a random level, and resampled by up to 10% to vary the speaker."""
    audio = signal.resample_poly(audio, 100, int(rng.integers(90, 111)))
    audio = np.pad(audio, (int(rng.uniform(0.05, 0.3) * SAMPLE_RATE), 0))
    if condition == "noise":
        audio = _add_noise(audio, _generate_noise(len(audio), other_clips, rng), rng.uniform(10, 30))
    elif condition == "room":
        audio = _add_reverberation(audio, rng)
    elif condition == "phone":
        audio = _apply_telephone_channel(audio)
    return _normalize_peak(audio) * np.float32(rng.uniform(0.2, 0.9))
