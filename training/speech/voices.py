"""Speech synthesis with Flite, Pico and Piper."""

import json
import re
import shutil
import subprocess
import tempfile
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from piper_tts import PiperConfig, PiperVoice, SynthesisConfig
from scipy.io import wavfile
from scipy.signal import resample_poly

from speech.audio import SAMPLE_RATE, Audio

# Flite's awb and Pico's en-GB are reserved for evaluation.
VOICES = (
    "flite:slt",
    "flite:rms",
    "flite:kal16",
    "pico:en-US",
    "piper:en_US-ljspeech-medium",
    "piper:en_US-john-medium",
    "piper:en_GB-cori-high",
)
_PROGRAMS = {"flite": "flite", "pico": "pico2wave"}


def find_missing_programs(voices: Sequence[str]) -> list[str]:
    """Return the programs that `voices` need and that are not on PATH."""
    engines = {voice.split(":")[0] for voice in voices}
    return [program for engine, program in _PROGRAMS.items() if engine in engines and not shutil.which(program)]


@cache
def _load_piper_voice(name: str) -> PiperVoice:
    language, speaker, quality = name.split("-")
    file = f"en/{language}/{speaker}/{quality}/{name}.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", path) for path in (file, f"{file}.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Each worker process has one core.
    return PiperVoice(
        session=onnxruntime.InferenceSession(model, options),
        config=PiperConfig.from_dict(json.loads(Path(config).read_bytes())),
    )


def _synthesize_with_piper(name: str, text: str, duration_scale: float) -> Audio:
    voice = _load_piper_voice(name)
    chunks = voice.synthesize(text, SynthesisConfig(length_scale=duration_scale))
    audio = np.concatenate([np.zeros(1, np.float32), *(chunk.audio_float_array for chunk in chunks)])
    return np.asarray(resample_poly(audio, SAMPLE_RATE, voice.config.sample_rate), np.float32)


def _synthesize_with_program(engine: str, name: str, text: str, duration_scale: float) -> Audio:
    # Flite skips non-ASCII letters, and Pico reads angle brackets as markup.
    text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().replace("<", " ")
    with tempfile.TemporaryDirectory() as directory:
        path = f"{directory}/speech.wav"
        if engine == "flite":
            stretch = f"duration_stretch={duration_scale}"
            arguments = ["-voice", name, "--setf", stretch, "-t", f" {text}", "-o", path]
        else:
            text = re.sub(r"(?<=\b[A-Z])\.(?=[A-Z]\b)", " ", text)  # Pico reads "B.B.C." as "B dot B dot C".
            arguments = ["-l", name, "-w", path, f'<speed level="{100 / duration_scale:.0f}">{text}</speed>']
        subprocess.run([_PROGRAMS[engine], *arguments], check=True)
        return np.asarray(wavfile.read(path)[1] / 32768, np.float32)


def synthesize_speech(voice: str, phrases: Sequence[str], rng: np.random.Generator) -> Audio:
    """Return `phrases` spoken by `voice`, one of `VOICES`, at a random rate and with random pauses."""
    engine, name = voice.split(":")
    duration_scale = rng.uniform(0.92, 1.25)
    parts = []
    for phrase in phrases:
        if engine == "piper":
            parts.append(_synthesize_with_piper(name, phrase, duration_scale))
        else:
            parts.append(_synthesize_with_program(engine, name, phrase, duration_scale))
        parts.append(np.zeros(int(rng.uniform(0.05, 0.4) * SAMPLE_RATE), np.float32))
    return np.concatenate(parts)
