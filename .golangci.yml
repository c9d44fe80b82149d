version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, rowserrcheck, unconvert, unparam]
  settings:
    misspell:
      locale: ""
    staticcheck:
      dot-import-whitelist: [github.com/rote/rote/internal/testkit/scripted]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
