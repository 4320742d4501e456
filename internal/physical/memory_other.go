//go:build !(linux || windows || darwin || dragonfly || freebsd || netbsd || openbsd)

package physical

import "github.com/tenure/tenure/stats"

func memory() stats.Bytes { return 0 }
