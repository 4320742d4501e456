module github.com/tenure/tenure

go 1.26.0

// A requirement here upgrades every module that uses Tenure. So each is the oldest sound version, and
// what only tests need is required by a module of their own.
require (
	github.com/docker/go-units v0.5.0
	github.com/google/pprof v0.0.0-20210720184732-4bb14d4b1be1
	github.com/peterh/liner v1.2.2
	github.com/prometheus/client_golang v1.19.1
	github.com/spf13/cobra v1.7.0
	github.com/spf13/pflag v1.0.5
	golang.org/x/sys v0.22.0
	golang.org/x/term v0.17.0
)

require (
	github.com/beorn7/perks v1.0.1 // indirect
	github.com/cespare/xxhash/v2 v2.2.0 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/mattn/go-runewidth v0.0.3 // indirect
	github.com/prometheus/client_model v0.5.0 // indirect
	github.com/prometheus/common v0.48.0 // indirect
	github.com/prometheus/procfs v0.12.0 // indirect
	google.golang.org/protobuf v1.33.0 // indirect
)
