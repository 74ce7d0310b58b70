title: spacy-rnng
description: >-
  Train a Recurrent Neural Network Grammar on a treebank. Set a variable as in
  `spacy project run train . --vars.treebank masc`. docs/training.md describes each.

vars:
  # sample, masc, craft, icon or ptb, or any other name for files of your own.
  treebank: sample
  # A file, folder or archive. ptb and your own treebanks need it. The others are fetched.
  source: ""
  # A table of which files are train, dev and test. docs/training.md says what holds without one.
  split_table: ""
  # The treebank's conventions: a preset or steps of docs/treebanks.md. Empty suits the treebank's name.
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
  craft_repo: https://github.com/UCDenver-ccp/CRAFT
  craft_commit: 2abe82b8bb8089448b84937d5f61d8c218011322
  icon_repo: https://github.com/aisingapore/seacorenlp-data
  icon_commit: 2dc73fa0bac510ede0d28855d644fcc0cbae658d

  # For the workflows `teacher`, `distill` and `en_sm`. docs/adapting.md describes each.
  craft_source: ""
  teacher: ${vars.output}/${vars.treebank}/teacher/pipeline
  text: ""
  text_table: ""
  paragraphs: blank-lines
  words: 3000000
  # For `distill`: the words of the text that it holds out. Without a treebank, it is scored on them.
  skip: 15000
  # How the teacher searches, and the bytes kept of each word's vector for the student to imitate.
  inference: greedy
  vectors: 160
  en_sm_teacher: en_trf
  jobs: 1
  # For `xx_trf`, whose `source` is a folder of these treebanks' folders. See docs/universal.md.
  ud_table: assets/ud-treebanks.tsv
  # For `paper`, which also uses `jobs`: full, or quick for tiny models that only try the workflow.
  budget: full
  paper_config: configs/paper.cfg
  # For `sentiment`: sst, or a name for the files in `source`. docs/sentiment.md describes it.
  sentiment: sst
  sentiment_config: configs/sentiment.cfg
  sst_repo: https://github.com/stanfordnlp/sentiment-treebank
  sst_commit: fa0a89e0cabf5eac3ff4e1d27551fad4046ec012
  # The pipeline whose trees it is also scored on. Empty for none.
  parser: bundled
  # For `bundle`.
  pipeline: ${vars.output}/${vars.treebank}/distilled/pipeline
  name: en_sm

assets:
  # Weasel's own git assets cannot name a commit, so `prepare` fetches these.
  - dest: assets/masc
    extra: true
    description: The MASC Penn Treebank (Ide et al. 2010, CC BY 3.0 US), fetched by `prepare`.
  - dest: assets/craft
    extra: true
    description: The CRAFT treebank (Verspoor et al. 2012, CC BY 3.0), fetched by `prepare`.
  - dest: assets/icon
    extra: true
    description: The Indonesian treebank ICON (Lim et al. 2023, CC BY-SA 4.0), fetched by `prepare`.
  - dest: assets/sst
    extra: true
    description: The Stanford Sentiment Treebank (Socher et al. 2013), fetched by `prepare-sentiment`.
  - dest: assets/ud
    extra: true
    description: The treebanks of assets/ud-treebanks.tsv, fetched by `prepare-universal`.

workflows:
  train:
    - prepare
    - train-discriminative
    - train-generative
    - assemble
    - evaluate
  teacher:
    - prepare
    - prepare-craft
    - train-teacher
    - assemble-teacher
  distill:
    - prepare-distill
    - label
    - distill-discriminative
    - distill-generative
    - assemble-distilled
  # These three rebuild the shipped models. Their cards say how to run them.
  en_trf:
    - prepare-english
    - train-en_trf
  en_sm: &en_sm
    - prepare-english
    - label-english
    - train-en_sm-discriminative
    - train-en_sm-generative
    - assemble-en_sm
  en_lm: *en_sm  # It has no weights but en_sm's.
  xx_trf:
    - prepare-universal
    - train-xx_trf
  paper:
    - prepare
    - experiments
  sentiment:
    - prepare-sentiment
    - train-sentiment
    - evaluate-sentiment

# No command lists its outputs: each finds out for itself what is left to do, and resumes.
commands:
  - name: prepare
    help: Check the treebank, and convert it to train, dev and test corpora.
    script:
      - >-
        python -m spacy rnng prepare "${vars.treebank}" "${vars.corpus}/${vars.treebank}"
        "--source=${vars.source}" "--split-table=${vars.split_table}" "--preset=${vars.preset}"
        "--encoding=${vars.encoding}" "--origin=masc=${vars.masc_repo}@${vars.masc_commit}"
        "--origin=craft=${vars.craft_repo}@${vars.craft_commit}"
        "--origin=icon=${vars.icon_repo}@${vars.icon_commit}"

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

  - name: prepare-craft
    help: Convert CRAFT, and take a sixth of its training trees for the teacher.
    script:
      - >-
        python -m spacy rnng prepare craft "${vars.corpus}/craft" "--source=${vars.craft_source}"
        "--origin=craft=${vars.craft_repo}@${vars.craft_commit}"
      - >-
        python -m spacy rnng thin "${vars.corpus}/craft/train.spacy" "${vars.corpus}/craft/sixth.spacy"
        --every 6

  - name: train-teacher
    help: Fine-tune a transformer on the treebank and some of CRAFT, or resume that run.
    script:
      - >-
        python -m spacy rnng train "configs/transformer.cfg" --part discriminative
        --output "${vars.output}/${vars.treebank}/teacher/discriminative"
        --paths.train "${vars.corpus}/${vars.treebank}/train.spacy"
        --paths.dev "${vars.corpus}/${vars.treebank}/dev.spacy"
        --paths.extra "${vars.corpus}/craft/sixth.spacy"
        --nlp.lang ${vars.lang} --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: assemble-teacher
    help: Join the teacher and the bundled generative model.
    script:
      - >-
        python -m spacy rnng assemble "${vars.output}/${vars.treebank}/teacher/discriminative/model"
        bundled --output "${vars.output}/${vars.treebank}/teacher/pipeline" --existing ${vars.existing}

  - name: prepare-distill
    help: Have the teacher parse some held-out text, and convert the treebank or else those trees.
    script:
      - >-
        python -m spacy rnng label "${vars.text}" --model "${vars.teacher}" --lang ${vars.lang}
        --inference ${vars.inference} --int8
        --output "${vars.corpus}/${vars.treebank}-held-out" --words ${vars.skip} --shard-words ${vars.skip}
        --paragraphs ${vars.paragraphs} "--split-table=${vars.text_table}"
        "--encoding=${vars.encoding}" --existing ${vars.existing} --gpu-id ${vars.gpu_id}
      - >-
        python -m spacy rnng prepare "${vars.treebank}" "${vars.corpus}/${vars.treebank}-distilled"
        --stand-in "${vars.corpus}/${vars.treebank}-held-out"
        "--source=${vars.source}" "--split-table=${vars.split_table}" "--preset=${vars.preset}"
        "--encoding=${vars.encoding}" "--origin=masc=${vars.masc_repo}@${vars.masc_commit}"
        "--origin=craft=${vars.craft_repo}@${vars.craft_commit}"
        "--origin=icon=${vars.icon_repo}@${vars.icon_commit}"

  - name: label
    help: Have the teacher parse the text and keep its vectors, or go on with it.
    script:
      - >-
        python -m spacy rnng label "${vars.text}" --model "${vars.teacher}" --lang ${vars.lang}
        --inference ${vars.inference} --int8
        --output "${vars.corpus}/${vars.treebank}-labelled" --vectors ${vars.vectors}
        --skip ${vars.skip} --words ${vars.words}
        --paragraphs ${vars.paragraphs} "--split-table=${vars.text_table}" --jobs ${vars.jobs}
        "--encoding=${vars.encoding}" --existing ${vars.existing} --gpu-id ${vars.gpu_id}

  - name: distill-discriminative
    help: Train the small discriminative model on the teacher's trees, or resume that run.
    script:
      - >-
        python -m spacy rnng train "configs/distill.cfg" --part discriminative
        --output "${vars.output}/${vars.treebank}/distilled/discriminative"
        --paths.train "${vars.corpus}/${vars.treebank}-distilled/train.spacy"
        --paths.dev "${vars.corpus}/${vars.treebank}-distilled/dev.spacy"
        --paths.extra "${vars.corpus}/${vars.treebank}-labelled"
        --nlp.lang ${vars.lang} --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: distill-generative
    help: Train the small generative model on the teacher's trees, or resume that run.
    script:
      - >-
        python -m spacy rnng train "configs/distill.cfg" --part generative
        --output "${vars.output}/${vars.treebank}/distilled/generative"
        --paths.train "${vars.corpus}/${vars.treebank}-distilled/train.spacy"
        --paths.dev "${vars.corpus}/${vars.treebank}-distilled/dev.spacy"
        --paths.extra "${vars.corpus}/${vars.treebank}-labelled"
        --nlp.lang ${vars.lang} --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: assemble-distilled
    help: Join the two distilled models, and score them on the test corpus.
    script:
      - >-
        python -m spacy rnng assemble "${vars.output}/${vars.treebank}/distilled/discriminative/model"
        "${vars.output}/${vars.treebank}/distilled/generative/model"
        --output "${vars.output}/${vars.treebank}/distilled/pipeline" --existing ${vars.existing}
      - >-
        python -m spacy rnng evaluate "${vars.corpus}/${vars.treebank}-distilled/test.spacy"
        --model "${vars.output}/${vars.treebank}/distilled/pipeline" --gpu-id ${vars.gpu_id}

  - name: prepare-english
    help: Convert MASC, CRAFT and the constructions, and lay out the shipped models' mixtures.
    script:
      - >-
        python -m spacy rnng prepare masc "${vars.corpus}/masc" "--source=${vars.source}"
        "--origin=masc=${vars.masc_repo}@${vars.masc_commit}"
      - >-
        python -m spacy rnng prepare craft "${vars.corpus}/craft" "--source=${vars.craft_source}"
        "--origin=craft=${vars.craft_repo}@${vars.craft_commit}"
      - >-
        python -m spacy rnng thin "${vars.corpus}/craft/train.spacy"
        "${vars.corpus}/en_trf/craft.spacy" --every 1
      - >-
        python -m spacy rnng thin "${vars.corpus}/masc/train.spacy"
        "${vars.corpus}/en_trf/masc-half.spacy" --every 2
      - >-
        python -m spacy rnng convert assets/constructions/train assets/constructions/train --preset masc
        --output "${vars.corpus}/en_trf/constructions-twice.spacy"
      # The generative model learns from `natural` alone, since the constructions would distort it.
      - >-
        python -m spacy rnng thin "${vars.corpus}/masc/train.spacy"
        "${vars.corpus}/en_sm/gold/natural/masc.spacy" --every 1
      - >-
        python -m spacy rnng thin "${vars.corpus}/craft/train.spacy"
        "${vars.corpus}/en_sm/gold/natural/craft-quarter.spacy" --every 4
      - >-
        python -m spacy rnng thin "${vars.corpus}/craft/train.spacy"
        "${vars.corpus}/en_sm/gold/craft.spacy" --every 1
      # Twelve times, or so much labelled text would drown them.
      - >-
        python -m spacy rnng convert --preset masc --output "${vars.corpus}/en_sm/gold/constructions.spacy"
        assets/constructions/train assets/constructions/train assets/constructions/train
        assets/constructions/train assets/constructions/train assets/constructions/train
        assets/constructions/train assets/constructions/train assets/constructions/train
        assets/constructions/train assets/constructions/train assets/constructions/train

  - name: train-en_trf
    help: Train the adapters and their parser, or resume that, and join them with en_sm.
    script:
      - >-
        python -m spacy rnng train "configs/en_trf.cfg" --part discriminative
        --output "${vars.output}/en_trf/discriminative" --paths.train "${vars.corpus}/masc/train.spacy"
        --paths.dev "${vars.corpus}/masc/dev.spacy" --paths.extra "${vars.corpus}/en_trf"
        --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}
      - >-
        python -m spacy rnng assemble "${vars.output}/en_trf/discriminative/model" en_sm
        --output "${vars.output}/en_trf/pipeline" --existing ${vars.existing}

  - name: label-english
    help: Have en_trf parse the text and keep its vectors, or go on with it.
    script:
      - >-
        python -m spacy rnng label "${vars.text}" --model "${vars.en_sm_teacher}"
        --inference sampling --no-rescore --int8
        --output "${vars.corpus}/en_sm/labelled" --vectors ${vars.vectors} --words ${vars.words}
        --paragraphs ${vars.paragraphs} "--split-table=${vars.text_table}" --jobs ${vars.jobs}
        "--encoding=${vars.encoding}" --existing ${vars.existing} --gpu-id ${vars.gpu_id}

  - name: train-en_sm-discriminative
    help: Train en_sm's discriminative model from nothing, or resume that run.
    script:
      - >-
        python -m spacy rnng train "configs/en_sm.cfg" --part discriminative
        --output "${vars.output}/en_sm/discriminative" --paths.train "${vars.corpus}/en_sm/gold"
        --paths.dev "${vars.corpus}/masc/dev.spacy" --paths.extra "${vars.corpus}/en_sm/labelled"
        --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: train-en_sm-generative
    help: Train en_sm's generative model from nothing, or resume that run.
    script:
      - >-
        python -m spacy rnng train "configs/en_sm.cfg" --part generative
        --output "${vars.output}/en_sm/generative" --paths.train "${vars.corpus}/en_sm/gold/natural"
        --paths.dev "${vars.corpus}/masc/dev.spacy" --paths.extra "${vars.corpus}/en_sm/labelled"
        --training.optimizer.L2 0.1
        --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: assemble-en_sm
    help: Join the two in one pipeline.
    script:
      - >-
        python -m spacy rnng assemble "${vars.output}/en_sm/discriminative/model"
        "${vars.output}/en_sm/generative/model" --output "${vars.output}/en_sm/pipeline"
        --existing ${vars.existing}

  - name: prepare-universal
    help: Convert and mix the Universal Dependencies treebanks of many languages.
    script:
      - >-
        python -m spacy rnng prepare-universal "${vars.ud_table}" "${vars.corpus}/xx_trf"
        "--source=${vars.source}"

  - name: train-xx_trf
    help: Train one parser for all those languages, or resume that run.
    script:
      - >-
        python -m spacy rnng train "configs/xx_trf.cfg" --part discriminative
        --output "${vars.output}/xx_trf/discriminative" --paths.train "${vars.corpus}/xx_trf/train"
        --paths.dev "${vars.corpus}/xx_trf/dev"
        --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: experiments
    help: Train and compare the models of Kuncoro et al. 2017, or resume that, and write a report.
    script:
      - >-
        python -m spacy rnng paper "${vars.paper_config}" "${vars.corpus}/${vars.treebank}"
        --output "${vars.output}/${vars.treebank}/paper-${vars.budget}" --budget ${vars.budget}
        --jobs ${vars.jobs} --nlp.lang ${vars.lang} --existing ${vars.existing}
        --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: prepare-sentiment
    help: Convert the sentiment treebank to train, dev and test corpora.
    script:
      - >-
        python -m spacy rnng prepare "${vars.sentiment}" "${vars.corpus}/${vars.sentiment}"
        "--source=${vars.source}" "--split-table=${vars.split_table}" "--encoding=${vars.encoding}"
        "--origin=sst=${vars.sst_repo}@${vars.sst_commit}"

  - name: train-sentiment
    help: Train the recursive network for sentiment, or resume its run.
    script:
      - >-
        python -m spacy rnng train "${vars.sentiment_config}" --part sentiment
        --output "${vars.output}/${vars.sentiment}/sentiment"
        --paths.train "${vars.corpus}/${vars.sentiment}/train.spacy"
        --paths.dev "${vars.corpus}/${vars.sentiment}/dev.spacy"
        --nlp.lang ${vars.lang} --existing ${vars.existing} --gpu-id ${vars.gpu_id} ${vars.overrides}

  - name: evaluate-sentiment
    help: Score it on the test corpus, with the gold trees and with the parser's.
    script:
      - >-
        python -m spacy rnng evaluate-sentiment "${vars.corpus}/${vars.sentiment}/test.spacy"
        --model "${vars.output}/${vars.sentiment}/sentiment/model" "--parser=${vars.parser}"
        --gpu-id ${vars.gpu_id}

  - name: bundle
    help: Make the pipeline's weights the ones that ship inside the package.
    script:
      - >-
        python -m spacy rnng package "${vars.pipeline}" --name ${vars.name} --no-project
        --output spacy_rnng/bundled/${vars.name} --borrow en_sm --small --existing replace
