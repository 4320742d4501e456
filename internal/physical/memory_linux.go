package physical

import (
	"golang.org/x/sys/unix"

	"github.com/tenure/tenure/stats"
)

func memory() stats.Bytes {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0
	}
	return stats.Bytes(info.Totalram) * stats.Bytes(info.Unit)
}
