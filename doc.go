// Package tenure is a generational, compacting, garbage-collected heap outside Go's own, with a
// hard limit on its real memory.
package tenure
