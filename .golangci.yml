version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
  settings:
    misspell:
      ignore-rules: [analyser, analyse, analysed]
    staticcheck:
      dot-import-whitelist:
        - github.com/tenure/tenure/lua/internal/vm/gen/lang
    nolintlint:
      require-explanation: true
      require-specific: true
formatters:
  enable:
    - gofmt
