site_name: breathmark
site_description: Finds the phrases of a melody, says why, and shows how they relate.
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - levels.md
  - recipes.md
  - options.md
  - formats.md
  - midi.md
  - musescore.md
  - annotate.md
  - report.md
  - form.md
  - motifs.md
  - search.md
  - patterns.md
  - default-model.md
  - models.md
  - features.md
  - reproduction.md
  - json.md
  - python.md
  - limits.md
  - speed.md
  - architecture.md
  - credits.md
