"""Synthesises utterances in worker processes, transcribes them in batches and appends the rows to a table."""

import csv
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from speech.audio import Audio
from speech.conditions import apply_condition
from speech.hypotheses import merge_hypotheses
from speech.recognisers import RECOGNISERS, Recogniser
from speech.voices import synthesize_speech

COLUMNS = ("name", "mention", "alternatives", "log_probabilities", "voice", "condition", "recogniser")
_CHUNK_SIZE = 16


class Utterance(NamedTuple):
    name: str
    phrases: Sequence[str]


class Recording(NamedTuple):
    name: str
    audio: Audio
    voice: str
    condition: str
    recogniser: str


@dataclass
class RecordingDataset(Dataset[list[Recording]]):
    """Item `index` is the recordings of one chunk of utterances: one voice each, and 1 to 3 conditions.

    `voices`, `conditions` and `recognisers` are sampled uniformly, so a repeated value has more weight.
    """

    utterances: Sequence[Utterance]
    voices: Sequence[str]
    conditions: Sequence[str]
    recognisers: Sequence[str]
    seed: int

    def __len__(self) -> int:
        return -(-len(self.utterances) // _CHUNK_SIZE)

    def __getitem__(self, index: int) -> list[Recording]:
        chunk = self.utterances[index * _CHUNK_SIZE : (index + 1) * _CHUNK_SIZE]
        rng = np.random.default_rng([self.seed, index, zlib.crc32(chunk[0].name.encode())])
        voices = rng.choice(self.voices, len(chunk)).tolist()
        clips = [synthesize_speech(voice, item.phrases, rng) for voice, item in zip(voices, chunk, strict=True)]
        recordings = []
        for utterance, voice, clip in zip(chunk, voices, clips, strict=True):
            other_clips = [other for other in clips if other is not clip]
            for condition in rng.permutation(self.conditions)[: rng.integers(1, 4)].tolist():
                audio = apply_condition(clip, condition, other_clips, rng)
                recordings.append(Recording(utterance.name, audio, voice, condition, str(rng.choice(self.recognisers))))
        return recordings


def _batch_by_recogniser(dataset: RecordingDataset, batch_size: int, worker_count: int) -> Iterator[list[Recording]]:
    pending: dict[str, list[Recording]] = {}
    loader = DataLoader(dataset, batch_size=None, num_workers=worker_count, collate_fn=list)
    for recordings in tqdm(loader, unit="chunk", disable=None):
        for recording in recordings:
            pending.setdefault(recording.recogniser, []).append(recording)
            if len(pending[recording.recogniser]) == batch_size:
                yield pending.pop(recording.recogniser)
    yield from pending.values()


def _transcribe_batch(batch: Sequence[Recording], recogniser: Recogniser) -> Iterator[list[str]]:
    with torch.inference_mode():
        results = recogniser([recording.audio for recording in batch])
    for recording, result in zip(batch, results, strict=True):
        if hypotheses := merge_hypotheses(result):
            yield [
                recording.name,
                hypotheses[0].text,
                json.dumps([hypothesis.text for hypothesis in hypotheses[1:]], ensure_ascii=False),
                json.dumps([round(hypothesis.log_probability, 2) for hypothesis in hypotheses]),
                recording.voice,
                recording.condition,
                recording.recogniser,
            ]


def append_transcripts(dataset: RecordingDataset, output_path: Path, worker_count: int) -> None:
    """Append a row for each recording that has a hypothesis. The file is flushed after each batch."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    recognisers = {name: RECOGNISERS[name](device) for name in set(dataset.recognisers)}
    with output_path.open("a", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        if file.tell() == 0:
            writer.writerow(COLUMNS)
        for batch in _batch_by_recogniser(dataset, 256 if device.type == "cuda" else 8, worker_count):
            writer.writerows(list(_transcribe_batch(batch, recognisers[batch[0].recogniser])))
            file.flush()
