//go:build !(amd64 || arm64) || purego

package vm

var runCore = runPortableCore
