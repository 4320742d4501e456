module github.com/tenure/tenure/bench

go 1.26.0

require github.com/tenure/tenure v0.0.0

require (
	github.com/prometheus/procfs v0.22.0 // indirect
	github.com/yuin/gopher-lua v1.1.2 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace github.com/tenure/tenure => ../
