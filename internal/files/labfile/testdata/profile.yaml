format: 1
boards:
  - {model: Mine, like: HCA-400}
