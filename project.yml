title: spacy-sasake
description: >
  Trains the keyphrase tagger and the English analyser. With no variables, `train` uses the
  small sample in assets/. Only `bundle` touches the weights that ship. See docs/training.md.

vars:
  # A directory of *.train.* and *.dev.* papers or .spacy files, or one that has them in keyphrases/.
  corpus: assets/sample
  # The key of the gold spans in .spacy files.
  spans_key: keyphrases_gold
  # A spaCy pipeline that tags and parses the corpus, such as fr_core_news_md. Empty for our
  # English analyser.
  base: ""
  # A file of configs/, then any of configs/variants/, as in paper+narrow+no-crf.
  config: tagger
  # The corpus's own words with random vectors, or corpus/embeddings once `embeddings` has run.
  embeddings: corpus/keyphrases/vocabulary
  encoder: sentence-transformers/all-MiniLM-L6-v2
  # A trained analyser, such as training/analyser/model-last. Empty for the bundled one.
  analyser: ""
  # A spaCy pipeline, which labels text for the wide analyser.
  teacher: en_core_web_md
  gold: assets/sample/sample.dev.jsonl
  gpu: -1

directories: [assets, corpus, training, packages]

assets:
  - dest: assets/kp20k/kp20k.train.jsonl
    url: https://huggingface.co/datasets/taln-ls2n/kp20k/resolve/main/train.json
    description: KP20k's training split (Meng et al., ACL 2017)
    extra: true
  - dest: assets/kp20k/kp20k.dev.jsonl
    url: https://huggingface.co/datasets/taln-ls2n/kp20k/resolve/main/validation.json
    description: KP20k's validation split
    extra: true

workflows:
  train: [prepare, train-tagger]
  analyser: [embeddings, prepare-analyser, train-wide-analyser, train-analyser]

commands:
  - name: prepare
    help: Analyse the papers, mark their keywords and count their phrases
    script:
      - >-
        python -m spacy_sasake project corpus "${vars.corpus}" corpus/keyphrases
        --analyser "${vars.analyser}" --base "${vars.base}" --spans-key "${vars.spans_key}"

  - name: train-tagger
    help: Train the tagger, resuming from a checkpoint if there is one, into training/pipeline
    script:
      - python -m spacy_sasake project config configs ${vars.config} training/${vars.config}.cfg --corpus corpus/keyphrases
      - python -m spacy_sasake project words "${vars.embeddings}" corpus/keyphrases corpus/words
      - >-
        python -m spacy_sasake project train training/${vars.config}.cfg training/${vars.config}
        --gpu ${vars.gpu} --set paths.embeddings=corpus/words
      - >-
        python -m spacy_sasake project assemble training/${vars.config}/model-last "${vars.corpus}"
        training/pipeline --analyser "${vars.analyser}" --base "${vars.base}"
        --spans-key "${vars.spans_key}"

  - name: distil
    help: Train training/pipeline's tagger further on a pretrained teacher's labels. Needs a GPU for a large corpus.
    script:
      - python -m spacy_sasake project config configs ${vars.config}+distil training/distil.cfg --corpus corpus/keyphrases
      - python -m spacy_sasake project train training/distil.cfg training/distil --gpu ${vars.gpu}
      - >-
        python -m spacy_sasake project assemble training/distil/model-last "${vars.corpus}"
        training/pipeline --analyser "${vars.analyser}" --base "${vars.base}"
        --spans-key "${vars.spans_key}"

  - name: evaluate
    help: Score training/pipeline on the gold file
    script:
      - python -m spacy_sasake evaluate "${vars.gold}" --system training/pipeline

  - name: package
    help: Make training/pipeline an installable package
    script:
      - python -m spacy package training/pipeline packages --name sasake --version 0.2.0 --force

  - name: embeddings
    help: Make starting word-piece vectors from the encoder's input embeddings
    script:
      - python -m spacy_sasake project embeddings ${vars.encoder} corpus/embeddings

  - name: prepare-analyser
    help: Convert the corpus's syntax/, dm/ and srl/, and have the teacher parse more text
    script:
      - python -m spacy_sasake project analyser-corpus "${vars.corpus}" corpus/analyser --teacher ${vars.teacher}

  - name: train-wide-analyser
    help: Train tags, sentences, parse, DM graph and roles on one encoder
    script:
      - python -m spacy_sasake project config configs analyser+wide training/analyser+wide.cfg
      - >-
        python -m spacy_sasake project train training/analyser+wide.cfg training/analyser+wide
        --gpu ${vars.gpu} --set paths.embeddings=corpus/embeddings

  - name: train-analyser
    help: Have the wide analyser label the corpus, and train a narrowed copy of it on that
    script:
      - >-
        python -m spacy_sasake project analyser-corpus "${vars.corpus}" corpus/narrowing
        --teacher training/analyser+wide/model-last
      - >-
        python -m spacy_sasake project train configs/analyser.cfg training/analyser --gpu ${vars.gpu}
        --set paths.corpus=corpus/narrowing paths.wider=training/analyser+wide/model-last

  - name: bundle
    help: Replace the weights that ship with the trained analyser and tagger, and a refitted ranker
    script:
      - >-
        python -m spacy_sasake project bundle training/pipeline "${vars.corpus}" corpus/keyphrases
        spacy_sasake/weights
