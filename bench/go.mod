module github.com/tenure/tenure/bench

go 1.26.0

require (
	github.com/prometheus/procfs v0.22.0
	github.com/tenure/tenure v0.0.0
	github.com/yuin/gopher-lua v1.1.2
	go.yaml.in/yaml/v3 v3.0.6
)

require golang.org/x/sys v0.51.0 // indirect

replace github.com/tenure/tenure => ../
