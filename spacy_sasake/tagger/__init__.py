"""The keyphrase tagger's corpus statistics, inputs and decoding."""
