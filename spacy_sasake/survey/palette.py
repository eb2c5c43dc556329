"""The colours of the figures and of the report's map."""

# The Okabe-Ito palette, which stays distinct under the common colour vision deficiencies.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
BLUE, VERMILION, GREY = COLOURS[0], COLOURS[5], "#777777"
