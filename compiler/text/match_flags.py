"""The flags that describe how a mention compares with a name. The low 13 bits are inputs of the confidence model."""

TOKEN_CONFLICT = 1 << 0  # the mention has another number, letter or contrast than the name
COVERS_MENTION = 1 << 1  # every word of the mention, except the optional ones, is a word of the name
SINGLE_WORD = 1 << 2  # and there is only one, so the lookup has found every such name
EQUIVALENT = 1 << 3  # COVERS_MENTION, and the mention has every required word of the name, in order or rotated
INFLECTED = 1 << 4  # COVERS_MENTION is true only if a plural or possessive is ignored
REWORDED = 1 << 5  # it was compared through the thesaurus, a nickname or another query expansion
OMITS_NUMBER = 1 << 6  # COVERS_MENTION of several words, and the mention lacks only a number of the name
SPELLED = 1 << 7  # it was compared with the letters that the mention spells
ROTATED = 1 << 8  # its words align better in another order
SAME_START = 1 << 9  # the spoken forms have the same first symbol
SAME_END = 1 << 10  # or the same last one
PHONEMES_COMPARED = 1 << 11  # its phonemes were compared with the mention's
PHONETIC_MISMATCH = 1 << 12  # it sounds different: outside a shared word, or in a short mention
QUALIFIER_ONLY = 1 << 13  # TOKEN_CONFLICT, because the mention has the name's qualifier and little else
NO_POPULARITY = 1 << 14  # other entries have a popularity or a description, and this one has no popularity
CONTEXT_COMPARED = 1 << 15  # its description was compared with a context
EXACT = 1 << 16  # its key equals the mention's
TIED = 1 << 17  # another candidate fits the mention as well, and neither popularity nor context decides
UNCONFIRMED = 1 << 18  # the first hypothesis of an N-best list does not support it
OPPOSITE = 1 << 19  # TOKEN_CONFLICT by a contrast, which is far more rarely a misrecognition than a number is

UNMATCHABLE = TOKEN_CONFLICT | PHONETIC_MISMATCH
