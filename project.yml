title: spacy-rnng
description: >-
  Train a Recurrent Neural Network Grammar on a treebank. Set a variable as in
  `spacy project run train . --vars.treebank masc`. docs/training.md describes each.

vars:
  # sample, masc or ptb, or any other name for files of your own.
  treebank: sample
  # A file, folder or archive. ptb and your own treebanks need it. Without it, MASC is fetched.
  source: ""
  # A table of which files are train, dev and test. docs/training.md says what holds without one.
  split_table: ""
  # The treebank's conventions: penn, masc or historical. Empty means masc for MASC, else penn.
  preset: ""
  encoding: utf-8
  lang: en
  config: configs/default.cfg
  # Changes to the config, such as "schedule.generative.epochs=4 system.seed=1".
  overrides: ""
  # What to do with a finished or half-trained model from other data or settings: keep or replace.
  existing: keep
  gpu_id: -1
  corpus: corpus
  output: training
  masc_repo: https://github.com/oanc/masc
  masc_commit: d0363fe147fab21147c1ab40aa7e20aa3fd14aaa

assets:
  # Weasel's own git assets cannot name a commit, so `prepare` fetches this one.
  - dest: assets/masc
    extra: true
    description: The MASC Penn Treebank (Ide et al. 2010, CC BY 3.0 US), fetched by `prepare`.

workflows:
  train:
    - prepare
    - train-discriminative
    - train-generative
    - assemble
    - evaluate
    - next-steps

# No command lists its outputs: each finds out for itself what is left to do, and resumes.
commands:
  - name: prepare
    help: Check the treebank, and convert it to train, dev and test corpora.
    script:
      - >-
        python -m scripts.prepare "${vars.treebank}" "${vars.corpus}/${vars.treebank}"
        "--source=${vars.source}" "--split-table=${vars.split_table}" "--preset=${vars.preset}"
        "--encoding=${vars.encoding}" "--masc-repo=${vars.masc_repo}"
        "--masc-commit=${vars.masc_commit}"

  - name: train-discriminative
    help: Train the model that proposes trees and predicts tags, or resume its run.
    script:
      - >-
        python -m spacy rnng train "${vars.config}" --part discriminative
        --output "${vars.output}/${vars.treebank}/discriminative"
        --paths.train "${vars.corpus}/${vars.treebank}/train.spacy"
        --paths.dev "${vars.corpus}/${vars.treebank}/dev.spacy"
        --nlp.lang ${vars.lang} --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: train-generative
    help: Train the language model that rescores trees, or resume its run.
    script:
      - >-
        python -m spacy rnng train "${vars.config}" --part generative
        --output "${vars.output}/${vars.treebank}/generative"
        --paths.train "${vars.corpus}/${vars.treebank}/train.spacy"
        --paths.dev "${vars.corpus}/${vars.treebank}/dev.spacy"
        --nlp.lang ${vars.lang} --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: assemble
    help: Join the two models in one pipeline.
    script:
      - >-
        python -m spacy rnng assemble "${vars.output}/${vars.treebank}/discriminative/model"
        "${vars.output}/${vars.treebank}/generative/model"
        --output "${vars.output}/${vars.treebank}/pipeline" --existing ${vars.existing}

  - name: evaluate
    help: Score the pipeline on the test corpus.
    script:
      - >-
        python -m spacy rnng evaluate "${vars.corpus}/${vars.treebank}/test.spacy"
        --model "${vars.output}/${vars.treebank}/pipeline" --gpu-id ${vars.gpu_id}

  - name: next-steps
    help: Say how to use the pipeline, and how to train on other data.
    script:
      - python -m scripts.next_steps "${vars.treebank}" "${vars.output}/${vars.treebank}/pipeline"

  - name: bundle
    help: Make the pipeline's weights the ones that ship inside the package.
    script:
      - python -m scripts.bundle "${vars.output}/${vars.treebank}/pipeline"
