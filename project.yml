title: "Tokenizer, tagger and lemmatizer from a Universal Dependencies treebank"
description: >-
  Fetch a pinned release of a treebank, train a pipeline with each tagger, evaluate them and build
  installable packages. Run `spacy project assets`, then `spacy project run all`.

vars:
  lang: "en"
  treebank: "en_ewt"
  repo: "https://github.com/UniversalDependencies/UD_English-EWT"
  release: "r2.16"
  version: "0.1.0"

directories: ["assets", "training", "metrics", "packages"]

assets:
  - dest: "assets/${vars.treebank}"
    description: "The treebank, under its own licence"
    git:
      repo: "${vars.repo}"
      branch: "${vars.release}"
      path: ""

workflows:
  all:
    - train-perceptron
    - train-hmm
    - evaluate
    - package

commands:
  - name: train-perceptron
    help: "Train the tokenizer, the averaged perceptron and the lemmatizer"
    script:
      - "python -m spacy_hmm_perceptron train assets/${vars.treebank} --attrs all --lang ${vars.lang} --tagger perceptron --output training/perceptron"
    deps:
      - "assets/${vars.treebank}/${vars.treebank}-ud-train.conllu"
    outputs:
      - "training/perceptron"

  - name: train-hmm
    help: "Train the tokenizer, the hidden Markov model and the lemmatizer"
    script:
      - "python -m spacy_hmm_perceptron train assets/${vars.treebank} --attrs all --lang ${vars.lang} --tagger hmm --output training/hmm"
    deps:
      - "assets/${vars.treebank}/${vars.treebank}-ud-train.conllu"
    outputs:
      - "training/hmm"

  - name: evaluate
    help: "Score both pipelines on the test split, and write their error reports"
    script:
      - "python -m spacy_hmm_perceptron evaluate training/perceptron assets/${vars.treebank}/${vars.treebank}-ud-test.conllu --output metrics/perceptron.json --report metrics/perceptron.html"
      - "python -m spacy_hmm_perceptron evaluate training/hmm assets/${vars.treebank}/${vars.treebank}-ud-test.conllu --output metrics/hmm.json --report metrics/hmm.html"
    deps:
      - "training/perceptron"
      - "training/hmm"
      - "assets/${vars.treebank}/${vars.treebank}-ud-test.conllu"
    outputs:
      - "metrics/perceptron.json"
      - "metrics/perceptron.html"
      - "metrics/hmm.json"
      - "metrics/hmm.html"

  - name: package
    help: "Build a source package of each pipeline"
    script:
      - "python -m spacy package training/perceptron packages --name perceptron --version ${vars.version} --force"
      - "python -m spacy package training/hmm packages --name hmm --version ${vars.version} --force"
    deps:
      - "training/perceptron"
      - "training/hmm"
    outputs_no_cache:
      - "packages/${vars.lang}_perceptron-${vars.version}"
      - "packages/${vars.lang}_hmm-${vars.version}"
