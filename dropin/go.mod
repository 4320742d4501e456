module github.com/yuin/gopher-lua

go 1.26.0

require github.com/tenure/tenure v0.0.0
