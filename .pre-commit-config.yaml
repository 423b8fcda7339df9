repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, entry: .venv/bin/ruff check, language: system, types: [python]}
      - {id: ruff-format, name: ruff format, entry: .venv/bin/ruff format, language: system, types: [python]}
      - id: boyscout
        name: boyscout
        entry: .venv/bin/boyscout check
        language: system
        types: [text]
        require_serial: true
        verbose: true
