"""Speech synthesis, acoustic conditions and speech recognition for transcribe_names.py."""
