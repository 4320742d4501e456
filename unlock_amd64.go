//go:build !race

package tenure

// unlock is a plain store, which on amd64 is a release. An atomic one would wait for every earlier
// store to reach the cache, in every call.
func (l *callLock) unlock() { *l = 0 }
