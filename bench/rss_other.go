//go:build !unix

package main

import "os"

func peakRSSOf(*os.ProcessState) int64 { return 0 }
