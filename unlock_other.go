//go:build !amd64 || race

package tenure

import "sync/atomic"

func (l *callLock) unlock() { atomic.StoreUint32((*uint32)(l), 0) }
