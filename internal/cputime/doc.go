// Package cputime meters the processor time of a heap's threads, without signals.
//
// Go has no clock for a goroutine, and an OS thread's will not do: a goroutine moves between threads,
// and locking it to one is fatal to a host that uses iter.Pull. So:
//
//  1. One goroutine for the whole process wakes about every four milliseconds (ticker.go, alarm_*.go).
//  2. It finds which of the meters' goroutines are running (goroutine.go).
//  3. It gives those their share of the processor time that the process has used, as time that each owes (scheduler.go).
//  4. A thread looks at its Meter before it moves on, and books what it owes to where it has been.
package cputime
