module github.com/tenure/tenure/bench

go 1.26.0

require (
	github.com/alicebob/miniredis/v2 v2.41.0
	github.com/coocood/freecache v1.2.7
	github.com/maypok86/otter/v2 v2.4.0
	github.com/prometheus/procfs v0.22.0
	github.com/tenure/tenure v0.0.0
	github.com/yuin/gopher-lua v1.1.2
	go.yaml.in/yaml/v3 v3.0.6
)

require (
	github.com/cespare/xxhash/v2 v2.2.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace github.com/tenure/tenure => ../
