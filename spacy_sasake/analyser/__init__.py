"""The English analyser's label inventories and decoding."""
