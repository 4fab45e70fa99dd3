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
  - open.md
  - choir.md
  - class.md
  - More tasks: [archive.md, tune-book.md]
  - glossary.md
  - Commands: [levels.md, cadences.md, form.md, motifs.md, search.md, families.md, report.md, annotate.md, corrections.md, labels.md, options.md]
  - Files: [formats.md, midi.md, json.md, limits.md]
  - Models: [default-model.md, models.md, training.md, accuracy.md, speed.md]
  - Research: [python.md, features.md, reproduction.md]
  - The project: [contributing.md, architecture.md, credits.md]
