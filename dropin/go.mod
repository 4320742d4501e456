module github.com/yuin/gopher-lua

go 1.26.0

require github.com/tenure/tenure v0.0.0-20261231100342-600f6a67be42

require golang.org/x/sys v0.22.0 // indirect
