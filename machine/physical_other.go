//go:build !(linux || windows || darwin || dragonfly || freebsd || netbsd || openbsd)

package machine

import "github.com/tenure/tenure/stats"

func physicalMemory() stats.Bytes { return 0 }
