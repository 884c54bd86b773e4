- id: chalkproof
  name: chalkproof
  description: Check the mathematics in LaTeX, Markdown and notebooks
  entry: chalkproof check --allow-empty
  language: python
  files: (?i)\.(tex|md|markdown|qmd|rmd|rnw|rst|ipynb)$
  require_serial: true
