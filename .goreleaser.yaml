version: 2
project_name: reentry

before:
  hooks:
    - sh -c 'mkdir -p .release/completions && go run . man > .release/reentry.1'
    - sh -c 'for shell in bash zsh fish powershell; do go run . completion $shell > .release/completions/reentry.$shell || exit; done'
    - sh -c 'REENTRY_HOME=.release/home go run . browser-engine > .release/reentry-engine.js'

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/*
      - assets/demo.gif
      - { src: .release/reentry-engine.js, dst: ., strip_parent: true }
      - { src: .release/reentry.1, dst: man, strip_parent: true }
      - { src: .release/completions/*, dst: completions, strip_parent: true }

changelog:
  disable: true
