package calendar

import (
	"os"
	"sync"
	"time"
)

// Local gives the process's time zone. Unlike package time, it follows a POSIX rule in TZ, such as
// JST-9 or CET-1CEST,M3.5.0,M10.5.0/3.
func Local() *time.Location {
	// Package time gives this name to a TZ that names no file. A host may also have set time.Local.
	if time.Local != time.UTC && time.Local.String() == "UTC" {
		return zoneOfTZ()
	}
	return time.Local
}

var zoneOfTZ = sync.OnceValue(func() *time.Location { return zoneOfRule(os.Getenv("TZ")) })

// zoneOfRule gives UTC for a rule that is not valid, as C does. Package time reads rules only at the
// end of a zone file (RFC 8536), so this makes a file that has no transitions.
func zoneOfRule(rule string) *time.Location {
	const (
		zero, one = "\x00\x00\x00\x00", "\x00\x00\x00\x01"
		header    = "TZif2\x00\x00\x00" + zero + zero + zero
		counts    = zero + zero + zero + zero + one + "\x00\x00\x00\x04" // one type, and four bytes of names
		block     = header + counts + zero + "\x00\x00" + "UTC\x00"
	)
	zone, err := time.LoadLocationFromTZData(rule, []byte(block+block+"\n"+rule+"\n"))
	if err != nil {
		return time.UTC
	}
	return zone
}
