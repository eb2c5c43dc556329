"""The values of a word's `kind` and `case`."""

# A word's function in a phrase.
CONTENT, NUMBER, LINK, FUNCTION, HYPHEN, INFIX, SUFFIX, OTHER = range(8)
# Its letter case: "gene", "Gene", "GENE" or "GENEs", and "mRNA", "H2O" or "A".
UNCASED, LOWER, CAPITALISED, CAPITALS, MIXED = range(5)
