//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package physical

import (
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/tenure/tenure/stats"
)

func memory() stats.Bytes {
	name := "hw.physmem"
	switch runtime.GOOS {
	case "darwin":
		name = "hw.memsize"
	case "netbsd":
		name = "hw.physmem64"
	}
	size, _ := unix.SysctlUint64(name) // 0 says that it is unknown
	return stats.Bytes(size)
}
