site_name: spacy-rnng
strict: true
# The built pages then also open straight from the disk.
use_directory_urls: false
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/

nav:
  - Home: index.md
  - Tutorials:
      - first-parse.md
      - tutorial.md
  - How-to:
      - models.md
      - explorer.md
      - correcting.md
      - handouts.md
      - phrases.md
      - segments.md
      - complexity.md
      - roles.md
      - traces.md
      - alternatives.md
      - dependencies.md
      - layout.md
      - corpus.md
      - benepar.md
      - surprisal.md
      - predictors.md
      - analyses.md
      - training.md
      - languages.md
      - universal.md
      - adapting.md
      - sentiment.md
  - Reference:
      - component.md
      - settings.md
      - extensions.md
      - functions.md
      - commands.md
      - patterns.md
      - treebanks.md
      - model-card.md
      - model-card-en_trf.md
      - model-card-en_lm.md
      - model-card-xx_trf.md
      - model-card-id_trf.md
      - compatibility.md
      - glossary.md
  - Explanation:
      - walkthrough.md
      - architecture.md
      - speed.md
      - paper.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  # That would load a script from the internet. Pygments colours the code as the site is built.
  highlightjs: false
  navigation_depth: 3
extra_css: [pygments.css, style.css]

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/hooks.py:ArgumentLists]
            docstring_style: null
            heading_level: 3
            line_length: 88
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            merge_init_into_class: true
            filters: ["!^_"]
