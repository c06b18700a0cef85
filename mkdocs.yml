# The manual as a web site. `mkdocs build --strict` writes it to site/, and `mkdocs serve` shows it.
site_name: mazemark
use_directory_urls: false # so that the links also work when the pages are opened from a disk
hooks: [tools/site_hooks.py]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md, python]

# With --strict, each of these warnings fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /source/

theme:
  name: material
  font: false # a reader's browser then fetches no font from another site
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - Walk-throughs:
      - Setting and marking your first assignment: lecturer.md
      - Marking a class from Moodle: marker.md
      - Checking your own code: student.md
  - How-tos:
      - Install mazemark: installing.md
      - Mark on a Mac or on Windows: mac-and-windows.md
      - Find weak tests: audit.md
      - Give students a self-check kit: kit.md
      - Make a Gradescope autograder: autograder.md
      - Mark from a transcript: transcripts.md
      - Mark by hand: tutors.md
      - Fix one-line slips: rescue.md
      - Detect plagiarism: similar.md
      - Connect to Moodle: moodle.md
      - Contribute: CONTRIBUTING.md
      - Make a release: releasing.md
  - Grader reference:
      - Grading: grading.md
      - Assignments: assignments.md
      - Test suites and notebooks: suites.md
      - Inputs from the test cases: inputs.md
      - Hints: hints.md
      - Step by step: steps.md
      - Exports: exports.md
      - The gradebook: gradebook.md
      - The sandbox: confinement.md
      - Python API: api/mazemark.md
  - Library reference:
      - Mazes: maze.md
      - Layered grids: layers.md
      - Maze files: formats.md
      - Tangram: tangram.md
      - Python API of mazes: api/maze.md
      - Python API of layered grids: api/layers.md
      - Python API of tangrams: api/tangram.md
  - General reference:
      - Command line: commands.md
      - Glossary: glossary.md
      - Limits: limits.md
      - Performance: performance.md
      - Architecture: architecture.md
      - Changelog: CHANGELOG.md
