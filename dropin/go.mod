module github.com/yuin/gopher-lua

go 1.26.0

require github.com/tenure/tenure v0.0.0-20261230081337-e67beb614f8c

require golang.org/x/sys v0.22.0 // indirect
