"""The entry points of spacy-sasake, which spaCy imports for every pipeline of every program.

They are outside `spacy_sasake` because importing that package registers the `._` extensions.
Modules here import it only inside functions.
"""

import os

# A process that has this module and another ID was forked.
INITIAL_PROCESS_ID = os.getpid()
